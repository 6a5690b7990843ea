//! The requests and answers of DeepL, Google, Microsoft, LibreTranslate and Apertium's APY.

use postedit_net::Request;
use serde_json::{Value, json};

use crate::web::Web;
use crate::{Kind, Output, Passage, Settings};

pub(crate) fn request(web: &Web, settings: &Settings, batch: &[Passage]) -> Request {
    let Settings {
        source,
        target,
        model,
        ..
    } = settings;
    let texts: Vec<_> = batch.iter().map(|it| it.text.as_str()).collect();
    let mut url = web.url.clone();
    match settings.kind {
        Kind::Deepl => {
            let body = json!({
                "text": texts,
                "source_lang": source,
                "target_lang": target,
                "model_type": model,
                "formality": settings.formality,
                "context": Some(&batch[0].context).filter(|it| !it.is_empty()),
            });
            web.with_key(web.post(url, body), "authorization", "DeepL-Auth-Key ")
        }
        Kind::Google => {
            // The default format is HTML, whose answers hold entities.
            let body = json!({ "q": texts, "source": source, "target": target, "format": "text", "model": model });
            web.with_key(web.post(url, body), "x-goog-api-key", "")
        }
        Kind::Microsoft => {
            let query = [
                ("api-version", "3.0"),
                ("from", source),
                ("to", target),
                ("textType", "plain"),
            ];
            let category = model.as_deref().map(|it| ("category", it));
            url.query_pairs_mut()
                .extend_pairs(query)
                .extend_pairs(category);
            let body = texts.iter().map(|it| json!({ "Text": it })).collect();
            let request = web.with_key(web.post(url, body), "ocp-apim-subscription-key", "");
            match &web.region {
                Some(region) => request.header("ocp-apim-subscription-region", region),
                None => request,
            }
        }
        Kind::Libretranslate => {
            let key = web.key.as_ref().map(crate::Secret::expose);
            let body = json!({ "q": texts, "source": source, "target": target, "format": "text", "api_key": key });
            web.post(url, body)
        }
        _ => {
            let pair = format!("{source}|{target}");
            Request::form(
                url,
                &[
                    ("langpair", &pair),
                    ("q", texts[0]),
                    ("markUnknown", "no"),
                    ("format", "txt"),
                ],
            )
        }
    }
}

/// The translations in a successful answer, if it has the service's shape.
pub(crate) fn outputs(kind: Kind, body: &Value) -> Option<Vec<Output>> {
    let (list, text) = match kind {
        Kind::Deepl => (&body["translations"], "/text"),
        Kind::Google => (&body["data"]["translations"], "/translatedText"),
        Kind::Microsoft => (body, "/translations/0/text"),
        Kind::Libretranslate => (&body["translatedText"], ""),
        Kind::Amazon => (body, "/TranslatedText"),
        _ => (&body["responseData"], "/translatedText"),
    };
    let output = |item: &Value| {
        let text = item.pointer(text)?.as_str()?;
        Some(Output {
            text: if kind == Kind::Apertium {
                text.trim()
            } else {
                text
            }
            .to_owned(),
            model: item["model_type_used"]
                .as_str()
                .or(item["model"].as_str())
                .map(str::to_owned),
        })
    };
    let items = list
        .as_array()
        .map_or(std::slice::from_ref(list), Vec::as_slice);
    items.iter().map(output).collect()
}
