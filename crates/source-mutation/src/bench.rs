//! A sandbox that holds a copy of the project.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use mutineer_sandbox::{Mirror, Sandbox, Undone};

use crate::CodeFile;
use crate::job::Job;

/// Benches that are not in use. Bringing one up to date is quicker than a new copy.
pub(crate) type Spare = Arc<Mutex<Vec<Workplace>>>;

pub(crate) struct Workplace {
    pub sandbox: Sandbox,
    /// The project's folder.
    pub folder: PathBuf,
    mirror: Mirror,
}

pub(crate) struct Bench {
    copy: Option<Workplace>,
    spare: Spare,
}

impl Bench {
    pub fn new(job: &Job, original: &Sandbox) -> io::Result<Bench> {
        let used = job.spare_benches.lock().expect("no holder panics").pop();
        let copy = match used {
            Some(mut copy) => {
                copy.mirror.follow(original, &copy.sandbox)?;
                copy
            }
            None => {
                let sandbox = job.sandbox()?;
                let mirror = Mirror::new(original, &sandbox)?;
                Workplace { folder: job.folder(&sandbox).into(), sandbox, mirror }
            }
        };
        Ok(Bench { copy: Some(copy), spare: job.spare_benches.clone() })
    }

    /// The file comes out newer than all else, although the kernel's own stamps are coarse.
    pub fn write(&self, file: &CodeFile, text: &str) -> io::Result<()> {
        let path = fs::canonicalize(self.folder.join(&file.path))?;
        if !path.starts_with(&self.folder) {
            return Err(io::Error::other(format!(
                "{} has become a link out of the copy",
                file.path
            )));
        }
        let permissions = fs::metadata(&path)?.permissions();
        fs::remove_file(&path)?;
        let mut written = fs::File::create_new(&path)?;
        io::Write::write_all(&mut written, &file.encoded(text))?;
        written.set_permissions(permissions)?;
        written.set_modified(SystemTime::now())
    }

    pub fn restore(&mut self) -> io::Result<Undone> {
        let copy = self.copy.as_mut().expect("it goes only with the bench");
        copy.mirror.restore(&copy.sandbox)
    }
}

impl Deref for Bench {
    type Target = Workplace;

    fn deref(&self) -> &Workplace {
        self.copy.as_ref().expect("it goes only with the bench")
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.spare.lock().expect("no holder panics").extend(self.copy.take());
    }
}
