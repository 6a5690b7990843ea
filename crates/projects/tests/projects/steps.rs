//! From files to an answer or a study.

use postedit_engines::Spec;
use postedit_projects::{
    Call, Draft, Import, Offer, Project, Question, Screen, Source, Step, StudyPlan, Use,
};
use postedit_testkit::{Loopback, Reply};

use crate::{Desk, design, trouble};

const TEXT: &str = "English,German,DeepL
The door is old.,Die Tür ist alt.,Die Tür ist betagt.
The lamp is new.,Die Lampe ist neu.,Die Lampe ist neu.
The pump is loud.,Die Pumpe ist laut.,Die Pumpe ist laut.
The flag is red.,Die Fahne ist rot.,Die Flagge ist rot.
";

const JOBS: &str = include_str!("../released/postedit-projects/jobs/files/jobs.csv");

async fn read(desk: &Desk) -> Project {
    let step = Step::Read(Source::default(), None);
    (desk.begin(Question::Engines, step, ("text.csv", TEXT))).await
}

async fn sampled(desk: &Desk) -> Project {
    let project = read(desk).await;
    let step = Step::Sample(project.source.clone(), project.sampling.clone());
    desk.take(&project, step, &[]).await
}

#[tokio::test]
async fn the_columns_and_languages_of_a_table_are_guessed() {
    let project = read(&Desk::new().await).await;
    let uses = ["English", "German", "DeepL"].map(|header| project.sampling.columns[header]);
    assert_eq!(uses, [Use::Source, Use::Reference, Use::Mt]);
    assert_eq!(project.source.target_langs, ["de".parse().unwrap()]);
}

#[tokio::test]
async fn an_engine_is_imported_screened_and_removed() {
    let desk = Desk::new().await;
    let lines = ("own.txt", "Tür.\nLampe.\nPumpe.\nFahne.\n");
    let project = sampled(&desk).await;
    let project = (desk.take(&project, Step::Import(Import::default()), &[lines])).await;
    assert_eq!(project.engines(), ["DeepL", "own"]);
    assert!(project.screening.engines[0].chrf > project.screening.engines[1].chrf);

    let project = desk.take(&project, Step::Remove("DeepL".into()), &[]).await;
    assert_eq!(project.engines(), ["own"]);
}

#[tokio::test]
async fn a_plan_gives_costs_and_then_a_study() {
    let desk = Desk::new().await;
    let project = sampled(&desk).await;
    let plan = StudyPlan {
        team: Some(2),
        rate: Some(0.1),
        ..StudyPlan::default()
    };
    let mut short = design(&project, false);
    short.settings.design.segments_per_document = 2;
    let step = Step::Plan(plan.clone(), short);
    let project = desk.take(&project, step, &[]).await;
    let teams = project.outlooks.as_ref().unwrap();
    let chosen = teams.iter().find(|team| team.is_chosen).unwrap();
    assert_eq!((chosen.mix.participants, chosen.mix.words), (2, 16.0));
    assert!(chosen.mix.cost.is_some() && !project.settings().unwrap().has_questions());

    let step = Step::Start(plan, design(&project, true));
    let project = desk.take(&project, step, &[]).await;
    assert_eq!(project.studies, ["text"], "{}", trouble(&project));
    assert!(project.settings().unwrap().has_questions());
}

#[tokio::test]
async fn a_refused_form_keeps_its_files_and_its_draft_until_a_step_succeeds() {
    let desk = Desk::new().await;
    let uploads = desk.uploads(&[("jobs.csv", JOBS)]);
    (desk.projects.create(Question::Offer, &uploads, None)).unwrap();
    let draft = Draft::from([("discount".into(), "a third".into())]);
    let step = Step::Refused(Screen::Answer, "No figure.".into());
    let taken = desk.projects.take("jobs", step, uploads, draft.clone());
    taken.await.unwrap();
    let project = desk.when_done("jobs").await;
    assert_eq!(
        (&*trouble(&project), &project.draft),
        ("No figure.", &draft)
    );

    let project = (desk.take(&project, Step::Answer(Offer::default(), None), &[])).await;
    assert_eq!(project.answer().unwrap().is_good, Some(true));
    assert!(project.draft.is_empty());
}

#[tokio::test]
async fn no_key_is_saved_whether_or_not_the_call_succeeds() {
    let service = Loopback::start(|asked| match asked.target.starts_with("/translate") {
        true => Reply::new(200, r#"{"translatedText": ["A.", "B.", "C.", "D."]}"#),
        false => Reply::new(
            403,
            format!(r#"{{"error": "{} s3cret-key"}}"#, asked.target),
        ),
    });
    let desk = Desk::new().await;
    let project = sampled(&desk).await;
    for (url, says) in [
        (
            service.url("/closed?auth_key=s3cret%2Fquery"),
            "answered 403",
        ),
        (service.url("").replace("//", "//me:s3cret@"), "no password"),
        (service.url("?auth_key=s3cret-query"), ""),
    ] {
        let call = Call {
            spec: Spec::new("libre", "libretranslate", [("url", &*url)]).unwrap(),
            key: Some("s3cret-key".into()),
            key_id: None,
            lang: None,
        };
        assert!(!format!("{call:?}").contains("s3cret"));
        let project = desk.take(&project, Step::Call(call), &[]).await;
        assert!(trouble(&project).contains(says), "{}", trouble(&project));
        assert!(!desk.holds("s3cret"), "{url}");
    }
    assert_eq!(desk.open("text").await.engines(), ["DeepL", "libre"]);
    assert_eq!(service.seen()[1].target, "/translate?auth_key=s3cret-query");
}
