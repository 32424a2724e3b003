//! Upgrading a workspace's script when a call first changes it. That is a step of its own, which `undo` takes back.

use vxs_ir::{Code, Diagnostic};
use vxs_lang::VERSION;
use vxs_lang::revise::spliced;

use super::script::Upgrade;
use super::step::Step;
use super::{Script, hunk, journal};
use crate::system::files::{self, Staged, Text, shown};
use crate::system::report::{Done, Report};

impl Script {
    /// The script in the newest version of the language. Every line keeps its number.
    pub(super) fn upgraded(mut self) -> Self {
        let splices = vxs_lang::upgrade(self.own_text(), true);
        if splices.is_empty() {
            return self;
        }
        let old = &self.file.text;
        let text = spliced(&self.file.text, &splices);
        let step = Step::revising(&self, &format!("upgrade to vxs {VERSION}"), hunk::hunks(old, &splices), &text);
        self.upgrade = Some(Upgrade { old_bytes: self.saved_bytes(), step });
        self.saved_length = self.saved_length + text.len() - old.len();
        (self.file.text, self.hasher) = (text, Default::default());
        self
    }

    /// Saves any upgrade, and then makes a change and journals it. If that fails, the upgrade is taken back.
    pub(super) fn take_step(
        &self,
        step: &Step,
        report: &mut Report,
        change: impl FnOnce(&mut Report) -> Result<(), Diagnostic>,
    ) -> Done {
        let Some(upgrade) = &self.upgrade else { return Ok(journal::around(self, step, report, change)?) };
        journal::around(self, &upgrade.step, report, |report| {
            Staged::with_bytes(&self.path, &self.saved_bytes())?.commit_durably()?;
            journal::around(self, step, report, change)
                .inspect_err(|_| drop(files::write(&self.path, &upgrade.old_bytes)))
        })?;
        let notice =
            Code::Upgraded.warning(format!("{} is now in version {VERSION} of the language", shown(&self.path)));
        report
            .add_unplaced(notice.with_hint("it means what it did; `undo` takes this call back, and then the upgrade"));
        Ok(())
    }

    fn saved_bytes(&self) -> Vec<u8> {
        Text { text: self.own_text().into(), encoding: self.file.encoding }.to_bytes()
    }
}
