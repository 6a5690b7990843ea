//! Many participants type at once, against a real server on loopback with its database on disk.
//!
//! `cargo bench -p postedit --bench load [-- PARTICIPANTS [SECONDS]]`
//!
//! Each uploads five keys a second, as the editor does. A reply's delay is counted from when its
//! upload was due, so a server that falls behind cannot hide it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::Instant;

const KEYS_PER_UPLOAD: usize = 5;

/// The time for everyone to consent and start a session, before the typing begins.
const ARRIVAL: Duration = Duration::from_secs(15);

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let mut numbers = std::env::args().filter_map(|it| it.parse::<usize>().ok());
    let (people, seconds) = (numbers.next().unwrap_or(1000), numbers.next().unwrap_or(30));
    rlimit::increase_nofile_limit(4 * people as u64)?;
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let postedit = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_postedit"));
        command.current_dir(folder.path()).args(words.split(' '));
        command
    };
    let rows = (0..200)
        .map(|it| format!("Sentence number {it} of the text.,Satz Nummer {it} des Textes.\n"));
    std::fs::write(
        folder.path().join("content.csv"),
        format!("source,mt\n{}", rows.collect::<String>()),
    )?;
    let new = format!(
        "study new load --content content.csv --participants {people} --no-questionnaires --json"
    );
    let study: Value = serde_json::from_slice(&postedit(&new).output()?.stdout)?;

    let mut server = postedit("serve --listen 127.0.0.1:0 --json")
        .stdout(Stdio::piped())
        .spawn()?;
    let greeting = BufReader::new(server.stdout.take().context("no output")?)
        .lines()
        .next();
    let greeting: Value = serde_json::from_str(&greeting.context("no address")??)?;
    let address = greeting["url"]
        .as_str()
        .context("no address")?
        .replace("http://", "");

    let start = Instant::now();
    let mut typists = tokio::task::JoinSet::new();
    for (index, person) in study["participants"]
        .as_array()
        .context("no participants")?
        .iter()
        .enumerate()
    {
        let share = index as f64 / people as f64;
        let times = [
            start + ARRIVAL.mul_f64(0.8 * share),
            start + ARRIVAL + Duration::from_secs_f64(share),
        ];
        typists.spawn(take_part(
            address.clone(),
            person["path"].as_str().context("no link")?.into(),
            times,
            seconds,
        ));
    }
    let delays = typists
        .join_all()
        .await
        .into_iter()
        .collect::<anyhow::Result<Vec<_>>>();
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
    // Killed without warning, so only what is on the disk is counted.
    server.kill()?;
    server.wait()?;

    let mut delays = delays?.concat();
    delays.sort();
    let ms =
        |share: f64| delays[((delays.len() - 1) as f64 * share) as usize].as_secs_f64() * 1000.0;
    let log = postedit("study events load").output()?.stdout;
    let stored = String::from_utf8(log)?.lines().count();
    let sent = 2 * KEYS_PER_UPLOAD * delays.len();
    println!(
        "{people} participants, {} uploads; {stored} of {sent} events stored",
        delays.len()
    );
    println!(
        "acknowledged in {:.1} ms (median), {:.1} ms (99%), {:.1} ms (slowest)",
        ms(0.5),
        ms(0.99),
        ms(1.0)
    );
    let peak = status.lines().find_map(|it| it.strip_prefix("VmHWM:"));
    println!(
        "server's peak memory: {}",
        peak.map_or("known on Linux only", str::trim)
    );
    ensure!(stored == sent, "events were lost or doubled");
    Ok(())
}

/// Arrives at one time, types from another, and gives the delay of each upload's reply.
async fn take_part(
    address: String,
    path: String,
    [arrival, typing]: [Instant; 2],
    seconds: usize,
) -> anyhow::Result<Vec<Duration>> {
    tokio::time::sleep_until(arrival).await;
    let mut connection = tokio::io::BufReader::new(TcpStream::connect(&address).await?);
    let mut post = async |to: &str, kind: &str, body: String| {
        let head = format!(
            "POST {path}{to} HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/{kind}\r\nContent-Length: {}",
            body.len()
        );
        connection
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .await?;
        let mut reply = String::new();
        while !reply.ends_with("\r\n\r\n") {
            ensure!(
                connection.read_line(&mut reply).await? > 0,
                "the server hung up"
            );
        }
        ensure!(matches!(&reply[9..12], "200" | "303"), "{to}: {reply}");
        let length = reply
            .lines()
            .find_map(|it| it.strip_prefix("content-length: "));
        connection
            .read_exact(&mut vec![0; length.unwrap_or("0").parse()?])
            .await?;
        anyhow::Ok(())
    };
    for stage in ["?stage=consent", "?stage=guidelines"] {
        post(stage, "x-www-form-urlencoded", String::new()).await?;
    }
    post(
        "/session",
        "json",
        json!({ "session": "a", "take_over": false }).to_string(),
    )
    .await?;

    let mut delays = Vec::new();
    for second in 0..seconds {
        let due = typing + Duration::from_secs(second as u64);
        tokio::time::sleep_until(due).await;
        let keys = second * KEYS_PER_UPLOAD..(second + 1) * KEYS_PER_UPLOAD;
        let events = keys.clone().flat_map(|at| {
            let input = json!({ "t": 200 * at + 1, "type": "input", "start": at, "end": at, "text": "a", "kind": "insert" });
            [json!({ "t": 200 * at, "type": "key", "key": "editing" }), input]
        });
        let draft = json!({ "task": [0, 0], "text": "a".repeat(keys.end), "t": 200 * keys.end });
        let batch = json!({ "session": "a", "first": 2 * keys.start, "events": events.collect::<Vec<_>>(), "drafts": [draft] });
        post("/events", "json", batch.to_string()).await?;
        delays.push(due.elapsed());
    }
    Ok(delays)
}
