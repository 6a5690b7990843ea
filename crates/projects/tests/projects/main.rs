//! Typed steps go in and results come out, with no page between.

mod saved;
mod steps;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use postedit_projects::{Design, Draft, Project, Projects, Question, Reach, Step, Uploads};
use postedit_studies::Studies;
use walkdir::WalkDir;

/// Projects and a store in a temporary folder.
struct Desk {
    projects: Projects,
    folder: tempfile::TempDir,
}

impl Desk {
    async fn new() -> Self {
        Self::in_folder(tempfile::tempdir().unwrap()).await
    }

    async fn in_folder(folder: tempfile::TempDir) -> Self {
        let store = folder.path().join("postedit.db");
        let studies = Studies::open(store.to_str().unwrap(), true).await.unwrap();
        let place = folder.path().join("postedit-projects");
        let projects = Projects::new(place, studies, Reach::Own, Default::default());
        Self { projects, folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("postedit-projects").join(name)
    }

    fn uploads(&self, files: &[(&str, &str)]) -> Uploads {
        let mut uploads = self.projects.uploads().unwrap();
        for (name, text) in files {
            let mut file = uploads.attach(name).unwrap();
            file.write_all(text.as_bytes()).unwrap();
        }
        uploads
    }

    async fn begin(&self, question: Question, step: Step, file: (&str, &str)) -> Project {
        let project = self.projects.create(question, &self.uploads(&[file]), None);
        self.take(&project.unwrap(), step, &[file]).await
    }

    async fn take(&self, project: &Project, step: Step, files: &[(&str, &str)]) -> Project {
        let (id, uploads) = (&project.id, self.uploads(files));
        let taken = self.projects.take(id, step, uploads, Draft::new()).await;
        taken.unwrap();
        self.when_done(id).await
    }

    async fn open(&self, id: &str) -> Project {
        self.projects.update(id).await.unwrap();
        self.when_done(id).await
    }

    async fn when_done(&self, id: &str) -> Project {
        while self.projects.get(id).unwrap().progress().is_some() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        self.projects.get(id).unwrap()
    }

    fn holds(&self, text: &str) -> bool {
        let mut files = files(&self.path("")).into_iter();
        files.any(|(_, bytes)| String::from_utf8_lossy(&bytes).contains(text))
    }
}

/// The files in and below a folder, each with its bytes.
fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let file = |path: &Path| Some((path.strip_prefix(folder).ok()?.into(), fs::read(path).ok()?));
    (entries.filter_map(|entry| file(entry.unwrap().path()))).collect()
}

fn design(project: &Project, has_questions: bool) -> Design {
    Design {
        settings: project.settings().unwrap(),
        has_questions,
    }
}

fn trouble(project: &Project) -> String {
    project.trouble.clone().unwrap_or_default().to_string()
}
