//! `postedit serve`

use std::io::Write;

use anyhow::Context;
use serde_json::json;
use tokio::net::TcpListener;

use crate::store::StoreArgs;
use crate::terminal;

/// Each participant holds a connection or two, and many systems allow only 1,024 at first.
const OPEN_FILES: u64 = 65_536;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; 0.0.0.0:8080 lets other computers in
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
}

pub fn run(args: Args, store: &StoreArgs, json: bool, out: &mut impl Write) -> anyhow::Result<()> {
    // If the limit cannot be raised, the server still serves fewer people.
    _ = rlimit::increase_nofile_limit(OPEN_FILES);
    store.with(true, async |studies| {
        let listener = TcpListener::bind(&args.listen).await;
        let listener = listener.map_err(|cause| anyhow::anyhow!("cannot listen on {} ({cause}); choose another --listen", args.listen))?;
        let address = listener.local_addr()?;
        let (url, key) = (format!("http://{address}"), studies.first_key().await?);
        if !address.ip().is_loopback() {
            terminal::tell("note", "links and typing cross the network unencrypted; outside a trusted network, serve behind TLS");
        }
        if json {
            writeln!(out, "{}", json!({ "url": url, "key": key }))?;
        } else {
            writeln!(out, "Serving on {url}\nThe organiser's dashboard is at that address. Ctrl+C stops the server.")?;
            match key {
                Some(key) => writeln!(out, "Your key to it, shown only this once: {key}")?,
                None => writeln!(out, "If you have lost your key to it, run: postedit study key")?,
            }
        }
        out.flush()?;
        let stop = async { _ = tokio::signal::ctrl_c().await };
        postedit_server::serve(listener, studies.clone(), stop).await.context("the server failed")
    })
}
