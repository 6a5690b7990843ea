//! A study's report and its exports.

use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use postedit_analysis::Options;
use postedit_commands::analyze::{Analysis, Request, analyze};
use postedit_core::typed;
use postedit_files::Conversion;
use postedit_formats::TableFormat::{self, Csv, JsonLines};
use postedit_studies::{StudyError, Whole};
use postedit_wording::PAGES;

use crate::Server;
use crate::failure::{Failure, bad_request};

/// A report carries its own style, so that it can be saved and mailed, and runs no script.
const REPORT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

const FILES: &str = "segments.csv, segments.jsonl, all-segments.csv, answers.csv, events.jsonl, study.toml, results.zip, deposit.zip, backup.jsonl.gz";

/// `offer`, `rate`, `currency`, `overhead`, and a `price:ENGINE` for each engine.
pub(crate) type Terms = Query<Vec<(String, String)>>;

pub(crate) fn as_report(html: Vec<u8>) -> Response {
    let policy = [(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)];
    (policy, Html(html)).into_response()
}

pub(crate) fn options(Query(fields): &Terms) -> Result<Options, Failure> {
    let by_name = crate::sent::Fields::from_iter(fields.iter().rev().cloned());
    let mut options = Options {
        terms: postedit_offer::Fields::terms(&by_name).map_err(bad_request)?,
        ..Options::default()
    };
    for (name, value) in fields.iter().filter(|it| !it.1.trim().is_empty()) {
        if let Some(engine) = name.strip_prefix("price:") {
            let price = typed::fee(value).map_err(|it| bad_request(format!("{engine}: {it}.")))?;
            options.engine_prices.push((engine.into(), price));
        } else if !["offer", "rate", "currency", "overhead"].contains(&&**name) {
            return Err(bad_request(format!(
                "{name} is no term. Give offer, rate, currency, overhead or price:ENGINE."
            )));
        }
    }
    if options.terms.rate.is_none() && !options.engine_prices.is_empty() {
        return Err(bad_request(
            "The cost with each engine needs the rate for a word too. Fill that in.",
        ));
    }
    Ok(options)
}

pub(crate) async fn analyse(
    server: &Server,
    study: &str,
    terms: Terms,
) -> Result<Analysis, Failure> {
    let request = Request {
        study: Some(study.into()),
        options: options(&terms)?,
        ..Request::default()
    };
    Ok(server.studies.analyze(request, PAGES).await?)
}

pub(crate) async fn report(
    server: &Server,
    study: &str,
    terms: &Terms,
) -> Result<Response, Failure> {
    Ok(as_report(
        server.studies.report(study, options(terms)?, PAGES).await?,
    ))
}

/// The example's report, at an offer of 35% off.
pub(crate) async fn example() -> Result<Response, Failure> {
    let mut request = Request {
        inputs: postedit_commands::example().into(),
        ..Request::default()
    };
    (request.options.terms.offer, request.options.terms.rate) = ("35%".parse().ok(), Some(0.1));
    let analysis = postedit_studies::calculate(|| analyze(request, PAGES)).await;
    let mut html = Vec::new();
    (analysis.map_err(bad_request)?.write_html(&mut html)).map_err(bad_request)?;
    Ok(as_report(html))
}

pub(crate) async fn export(
    State(server): State<Server>,
    Path((name, file)): Path<(String, String)>,
    terms: Terms,
) -> Result<Response, Failure> {
    let (studies, mut bytes) = (&server.studies, Vec::new());
    match file.as_str() {
        "segments.csv" => bytes = table(studies.export(&name, false).await?, Csv)?,
        "segments.jsonl" => bytes = table(studies.export(&name, false).await?, JsonLines)?,
        "all-segments.csv" => bytes = table(studies.export(&name, true).await?, Csv)?,
        "answers.csv" => bytes = table(studies.export_answers(&name).await?, Csv)?,
        "backup.jsonl.gz" => studies.back_up(Whole::Study, &name, &mut bytes).await?,
        "events.jsonl" => (studies.export_events(&name, &mut bytes).await?).map_err(bad_request)?,
        "study.toml" => bytes = studies.study(&name).await?.settings.file().into(),
        "results.zip" => {
            let analysis = analyse(&server, &name, terms).await?;
            bytes = studies.bundle(&name, analysis).await?;
        }
        "deposit.zip" => {
            let analysis = analyse(&server, &name, terms).await?;
            bytes = postedit_studies::calculate(move || analysis.deposit())
                .await
                .map_err(StudyError::from)?;
        }
        _ => {
            let message = format!("There is no such file. Choose one of: {FILES}.");
            return Err(Failure::new(StatusCode::NOT_FOUND, message));
        }
    }
    Ok(download(bytes))
}

pub(crate) fn table(rows: Conversion, format: TableFormat) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    rows.write(format, &mut bytes).map_err(bad_request)?;
    Ok(bytes)
}

pub(crate) fn download(bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_DISPOSITION, "attachment")], bytes).into_response()
}
