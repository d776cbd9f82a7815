//! Keeps the driver in a process of its own, so that a crash or a hang costs one program and not the run.
//!
//! That process is the test itself, started again. It reads a seed and a module from each line, and
//! answers with a line of results.

use super::execution::execute;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;
use std::{env, io, thread};

const SERVER_VARIABLE: &str = "SPV_SERVE_DRIVER";
const TEST_NAME: &str = "generated_programs_keep_their_behaviour";
/// Tells answers from what the test harness prints.
const ANSWER: &str = "results: ";
const PATIENCE: Duration = Duration::from_secs(60);
pub const HANG: &str = "the driver hangs";

pub fn is_server() -> bool {
    env::var_os(SERVER_VARIABLE).is_some()
}

pub fn serve() {
    for request in io::stdin().lines().map(Result::unwrap) {
        let (seed, module): (u64, Vec<u32>) = serde_json::from_str(&request).unwrap();
        println!("{ANSWER}{:x?}", execute(&module, seed));
    }
}

struct Server {
    process: Child,
    answers: Receiver<String>,
}

impl Server {
    fn start() -> Self {
        let mut process = Command::new(env::current_exe().unwrap())
            .args([TEST_NAME, "--nocapture"])
            .env(SERVER_VARIABLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let (sender, answers) = channel();
        thread::spawn(move || {
            let answer = |line: String| Some(line.split_once(ANSWER)?.1.to_string());
            let mut answers = lines.map_while(Result::ok).filter_map(answer);
            answers.try_for_each(|answer| sender.send(answer))
        });
        Self { process, answers }
    }

    fn ask(&mut self, module: &[u32], seed: u64) -> Result<String, RecvTimeoutError> {
        let request = serde_json::to_string(&(seed, module)).unwrap() + "\n";
        let requests = self.process.stdin.as_mut().unwrap();
        match requests.write_all(request.as_bytes()) {
            Ok(()) => self.answers.recv_timeout(PATIENCE),
            Err(_) => Err(RecvTimeoutError::Disconnected),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[derive(Default)]
pub struct Driver(Option<Server>);

impl Driver {
    /// All that the module leaves behind, as text.
    pub fn run(&mut self, module: &[u32], seed: u64) -> Result<String, &'static str> {
        let answer = self.0.get_or_insert_with(Server::start).ask(module, seed);
        answer.map_err(|error| {
            self.0 = None;
            match error {
                RecvTimeoutError::Timeout => HANG,
                RecvTimeoutError::Disconnected => "the driver crashes",
            }
        })
    }
}
