//! From files to an answer or a study.

use std::sync::mpsc;

use postedit_engines::Spec;
use postedit_offer::Offer;
use postedit_projects::{Call, Draft, Import, Project, Question, Screen, Step, StudyPlan, Use};
use postedit_study::Preset;
use postedit_testkit::{Loopback, Reply};

use crate::{Desk, design, table, trouble};

const TEXT: &str = "English,German,DeepL
The door is old.,Die Tür ist alt.,Die Tür ist betagt.
The lamp is new.,Die Lampe ist neu.,Die Lampe ist neu.
The pump is loud.,Die Pumpe ist laut.,Die Pumpe ist laut.
The flag is red.,Die Fahne ist rot.,Die Flagge ist rot.
";

const JOBS: &str = include_str!("../released/postedit-projects/jobs/files/jobs.csv");

async fn read(desk: &Desk) -> Project {
    desk.read(("text.csv", TEXT)).await
}

async fn sampled(desk: &Desk) -> Project {
    desk.sample(&read(desk).await).await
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

    let offer = Offer {
        is_randomised: true,
        ..Offer::default()
    };
    let project = (desk.take(&project, Step::Answer(offer, None), &[])).await;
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
        (
            service.url("/s3cret-in-the-path"),
            "/[key]/translate answered 403",
        ),
        (service.url("/[key]"), "the whole address"),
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
    assert_eq!(service.seen()[2].target, "/translate?auth_key=s3cret-query");
}

#[tokio::test]
async fn a_call_that_hangs_is_cancelled_and_its_late_answer_is_not_paid_for_again() {
    let (release, is_released) = mpsc::channel();
    let service = Loopback::start(move |_| {
        is_released.recv().unwrap();
        Reply::new(200, r#"{"translatedText": ["A.", "B.", "C.", "D."]}"#)
    });
    let call = || {
        let spec = Spec::new("libre", "libretranslate", [("url", &*service.url(""))]);
        Step::Call(Call {
            spec: spec.unwrap(),
            key: None,
            key_id: None,
            lang: None,
        })
    };
    let desk = Desk::new().await;
    let project = sampled(&desk).await;
    let uploads = desk.projects.uploads().unwrap();
    (desk
        .projects
        .take("text", call(), uploads, Draft::new())
        .await)
        .unwrap();
    until(|| !service.seen().is_empty()).await;
    project.cancel().unwrap();
    let project = desk.when_done("text").await;
    assert!(trouble(&project).starts_with("That was stopped"));

    let project = desk.take(&project, Step::Remove("DeepL".into()), &[]).await;
    release.send(()).unwrap();
    until(|| desk.holds(r#""text":"D.""#)).await;
    assert!(desk.open("text").await.engines().is_empty());
    assert_eq!(desk.take(&project, call(), &[]).await.engines(), ["libre"]);
    assert_eq!(service.seen().len(), 1);
}

#[tokio::test]
async fn a_study_file_or_a_preset_leaves_the_consent_that_was_typed() {
    let desk = Desk::new().await;
    let text = ("text.csv", table("English,DeepL (de)", "$en,$de"));
    let project = desk.sample(&desk.read(text).await).await;
    let downloaded = project.settings().unwrap().file();
    let question = "[[before]]\nid = 'years'\nquestion = 'How long?'\n";
    let bring_in = async |preset, files: &[(&str, &str)]| {
        let mut typed = design(&project, true);
        typed.settings.texts.consent = "Our own words.".into();
        typed.settings.design.segments_per_document = 2;
        let step = Step::Preset(StudyPlan::default(), typed, preset);
        let project = desk.take(&project, step, files).await;
        assert_eq!(trouble(&project), "");
        (project.settings().unwrap(), project.notes)
    };
    for file in [&*format!("{downloaded}\n{question}"), question, &downloaded] {
        let (settings, _) = bring_in(Preset::Rotation, &[("study.toml", file)]).await;
        assert_eq!(settings.texts.consent, "Our own words.");
        let has_question = settings
            .before
            .iter()
            .any(|question| question.id == "years");
        assert_eq!(has_question, file.contains(question));
    }
    let (settings, _) = bring_in(Preset::Blocks, &[]).await;
    assert_eq!(
        (settings.editor.idle_seconds, &*settings.texts.consent),
        (180, "Our own words.")
    );
    let (settings, notes) =
        bring_in(Preset::Blocks, &[("a.toml", "texts.consent = 'Theirs.'")]).await;
    assert_eq!(settings.texts.consent, "Theirs.");
    assert!(notes[0].to_string().ends_with("Our own words."));
}

#[tokio::test]
async fn a_corrected_file_replaces_the_refused_one_of_its_name_and_no_other() {
    let desk = Desk::new().await;
    let answer = || Step::Answer(Offer::default(), None);
    let refused = ("jobs.csv", "source,note\nYes,none\n");
    let project = desk.begin(Question::Offer, answer(), refused).await;
    assert!(trouble(&project).contains("no column for"));
    let project = desk.take(&project, answer(), &[("jobs.csv", JOBS)]).await;
    assert_eq!(
        (project.files().len(), project.answer().is_some()),
        (1, true)
    );

    let more = JOBS.replace("number", "no.");
    assert_ne!(more, JOBS);
    let files = [("jobs.csv", &*more), ("job.xlf", "<xliff><file>")];
    let project = desk.take(&project, answer(), &files).await;
    let project = (desk.take(&project, answer(), &[("job.xlf", "<xliff>")])).await;
    assert_eq!(project.files().len(), 3);
    assert!(!desk.holds("<xliff><file>"));
}

async fn until(is_so: impl Fn() -> bool) {
    while !is_so() {
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
}
