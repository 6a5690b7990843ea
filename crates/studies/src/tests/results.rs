use postedit_review::Protocol;

use super::*;

#[tokio::test]
async fn half_the_time_is_a_saving_of_half() {
    let (studies, _folder) = finished_study().await;
    let findings = findings(&studies).await.unwrap();
    assert_eq!((findings.rows.used, findings.scope.seconds), (16, 240.0));
    assert!(!findings.is_unfinished);
    let saved = findings.comparisons[0].time_saved.estimate;
    assert!((saved - 0.5).abs() < 1e-6, "{saved}");
}

#[tokio::test]
async fn the_warm_up_is_no_work_to_analyse() {
    let (studies, _folder) = store_with(request()).await;
    let person = join(&studies, "P01").await;
    studies.start_session(&person, "one", false).await.unwrap();
    let events = visit((0, 0), "", "Auf", 0..5000);
    studies.upload(&person, batch(0, events)).await.unwrap();
    refused!(findings(&studies).await, StudyError::NoWorkYet(_));
    assert_eq!(studies.export(STUDY, false).await.unwrap().rows(), 0);
    assert_eq!(
        json_rows(studies.export(STUDY, true).await.unwrap())[0]["warmup"],
        1
    );
}

#[tokio::test]
async fn the_exports_have_the_texts_the_times_and_the_answers() {
    let (studies, _folder) = store_with(request()).await;
    work(&studies, "P02").await;
    let rows = json_rows(studies.export(STUDY, false).await.unwrap());
    assert_eq!(rows.len(), 8);
    for row in rows {
        let seconds = if row["condition"] == "pe" { 10.0 } else { 20.0 };
        assert_eq!(row["seconds"].as_f64(), Some(seconds));
        assert!(row["target"].as_str().unwrap().ends_with("P02"));
    }
    let answers = json_rows(studies.export_answers(STUDY).await.unwrap());
    let expected = json!({ "participant": "P02", "status": "active", "position": "Student" });
    assert_eq!(answers[1], expected);
}

#[tokio::test]
async fn a_question_may_have_the_name_of_another_column() {
    let (mut request, ids) = (request(), ["status", "participant", "answer_status"]);
    let file = ids
        .map(|id| format!("[[before]]\nid = '{id}'\nquestion = '?'\n"))
        .concat();
    request.settings = postedit_study::Settings::parse(&file, Preset::Rotation).unwrap();
    let (studies, _folder) = store_with(request).await;
    for stage in [Stage::Consent, Stage::Guidelines, Stage::Before] {
        let answers = ids.map(|id| (id.into(), format!("my {id}"))).into();
        let person = participant(&studies, "P01").await;
        studies.complete(&person, stage, answers).await.unwrap();
    }
    let expected = json!({
        "participant": "P01", "status": "active", "answer_answer_status": "my status",
        "answer_participant": "my participant", "answer_status": "my answer_status",
    });
    assert_eq!(
        json_rows(studies.export_answers(STUDY).await.unwrap())[0],
        expected
    );
}

#[tokio::test]
async fn a_replay_counts_code_points() {
    let (studies, _folder) = store_with(request()).await;
    let person = join(&studies, "P01").await;
    studies.start_session(&person, "one", false).await.unwrap();
    let events = visit((0, 0), "旗🙂", "!", 0..5000);
    studies.upload(&person, batch(0, events)).await.unwrap();
    let frames = studies.replay(&person, (0, 0)).await.unwrap().frames;
    assert_eq!(
        json!(frames[1]),
        json!({ "ms": 1000, "start": 2, "end": 2, "text": "!" })
    );
    refused!(studies.replay(&person, (0, 1)).await, StudyError::NotNow);
}

#[tokio::test]
async fn the_dashboard_analyses_again_only_after_a_change() {
    let (studies, _folder) = store_with(request()).await;
    let study = studies.study(STUDY).await.unwrap();
    let analyses = async || {
        let refresh = async || studies.refresh_standing(&study).await.unwrap();
        [refresh().await, refresh().await]
    };
    work(&studies, "P01").await;
    assert_eq!(analyses().await, [true, false]);
    assert!(studies.standing(STUDY).await.unwrap().is_unfinished);

    let review = reviews::of_study(&studies, ReviewOptions::new(Protocol::Scales)).await;
    assert_eq!(analyses().await, [true, false]);
    reviews::fill_sheet(&studies, &review, "R01").await;
    assert_eq!(analyses().await, [true, false]);
    work(&studies, "P02").await;
    assert_eq!(analyses().await, [true, false]);
    assert!(!studies.standing(STUDY).await.unwrap().is_unfinished);
}

#[tokio::test]
async fn someone_whose_link_was_revoked_does_not_keep_the_study_open() {
    let (studies, _folder) = finished_study().await;
    studies.add_participant(STUDY, None, None).await.unwrap();
    assert!(findings(&studies).await.unwrap().is_unfinished);
    studies
        .relink_participant(STUDY, "P03", false)
        .await
        .unwrap();
    assert!(!findings(&studies).await.unwrap().is_unfinished);
}

#[tokio::test]
async fn kept_rows_give_way_to_new_work_and_to_erasure() {
    let (studies, _folder) = store_with(request()).await;
    let person = join(&studies, "P01").await;
    studies.start_session(&person, "one", false).await.unwrap();
    for done in 0..2 {
        assert_eq!(
            studies.work_rows(&person).await.unwrap().len(),
            done as usize
        );
        let start = 5000 * i64::from(done);
        let events = visit((0, done as usize), "", "Auf", start..start + 5000);
        studies
            .upload(&person, batch(3 * done, events))
            .await
            .unwrap();
    }
    assert_eq!(studies.work_rows(&person).await.unwrap().len(), 2);
    studies.withdraw_participant(&person).await.unwrap();
    assert!(studies.work_rows(&person).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_papers_table_has_the_mean_of_typed_numbers_and_no_typed_words() {
    let file = "[[before]]\nid = 'name'\nquestion = '?'\n[[before]]\nid = 'age'\nquestion = '?'";
    let settings = postedit_study::Settings::parse(file, Preset::Rotation).unwrap();
    let (studies, _folder) = store_with(StudyRequest {
        settings,
        ..request()
    })
    .await;
    for (id, age) in [("P01", "30"), ("P02", "41")] {
        for stage in [Stage::Consent, Stage::Guidelines, Stage::Before] {
            let answers = [("name".into(), "Secret".into()), ("age".into(), age.into())];
            studies
                .complete(&participant(&studies, id).await, stage, answers.into())
                .await
                .unwrap();
        }
        work(&studies, id).await;
    }
    let mut analysis = analysis(&studies).await.unwrap();
    let recipe = postedit_recipes::Request {
        name: postedit_recipes::Name::Divemt,
        joins: Vec::new(),
        covariates: Vec::new(),
        formula: None,
    };
    analysis.follow(&recipe, None, None).unwrap();
    let tables = json!(analysis.recipe).to_string();
    assert!(
        !tables.contains("Secret")
            && tables.contains(r#""name":"age","participants":2,"mean":35.5"#),
        "{tables}"
    );
}

#[tokio::test]
async fn the_report_is_written_again_after_new_work_other_terms_or_another_team() {
    let (studies, _folder) = store_with(request()).await;
    let report = async |offer: &str| {
        let mut options = postedit_analysis::Options::default();
        options.terms.offer = offer.parse().ok();
        studies
            .report(STUDY, options, FrontEnd::default())
            .await
            .unwrap()
    };
    work(&studies, "P01").await;
    let mut pages = vec![report("30%").await];
    assert!(pages[0] == report("30%").await);
    work(&studies, "P02").await;
    pages.extend([report("30%").await, report("40%").await]);
    studies.add_participant(STUDY, None, None).await.unwrap();
    pages.push(report("40%").await);
    assert!(pages.windows(2).all(|pair| pair[0] != pair[1]));
}
