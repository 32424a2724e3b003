//! Building the model with its overrides, and publishing the result.

use serde_json::json;
use vxs_ir::lint;
use vxs_lang::Lowered;

use super::overrides::{self, Values};
use super::server::Shared;
use crate::pipeline::loader::Setting;
use crate::system::process;
use crate::system::report::{Done, Failure, Report};
use crate::system::watch::Inputs;

/// `plain` sets no params. Returns the files that were read.
pub(crate) fn rebuild(plain: &Setting, shared: &Shared) -> Inputs {
    let plain = plain.renewed();
    let follow_script = || {
        if let Some(lowered) = evaluate(&plain) {
            shared.publish(|state| state.overrides.follow_script(&lowered.parameters));
        }
    };
    let wanted = || shared.state.borrow().overrides.wanted.clone();
    // A good build without overrides tells the script's own values, and so saves this evaluation.
    let mut values = wanted();
    if !values.is_empty() {
        follow_script();
        values = wanted();
    }
    loop {
        let mut setting = plain.clone();
        let mut report = Report::quoting();
        setting.options.settings = values.clone().into_iter().collect();
        let outcome = build(&setting, &values, shared, &mut report);
        let is_good = report.absorb(outcome);
        if !is_good && values.is_empty() {
            follow_script();
        } else if !is_good && let Some((name, reason)) = first_refused(&setting).or_else(|| breaker(&setting, shared)) {
            // One at a time, since the range of one param may depend on another.
            let tried = values.remove(&name).unwrap_or_default();
            shared.publish(|state| {
                values.extend(state.overrides.refuse(&name, &tried, reason).map(|kept| (name.clone(), kept)))
            });
            continue;
        }
        shared.publish(|state| state.diagnostics = json!(report.diagnostics()));
        return plain.inputs;
    }
}

/// Shows the model as soon as there is one, and leaves its lints in the report.
fn build(setting: &Setting, values: &Values, shared: &Shared, report: &mut Report) -> Done {
    let compiled = setting.load(report)?;
    let scene = super::scene(&compiled).map_err(|error| Failure::in_sources(&compiled.sources, vec![error]))?;
    shared.publish(|state| {
        if values.is_empty() {
            state.overrides.follow_script(&compiled.parameters);
        }
        state.overrides.built = values.clone();
        state.set_model(&compiled, scene);
        state.diagnostics = json!(report.diagnostics());
    });
    let findings = process::in_parallel(|| lint::run(&compiled.model));
    report.add(&compiled.sources, findings.iter().map(|finding| &finding.diagnostic));
    Ok(())
}

/// The name of an override that the file will not take, and why.
fn first_refused(setting: &Setting) -> Option<(String, String)> {
    let mut names = setting.options.settings.iter().map(|(name, _)| name);
    let refused = evaluate(setting)
        .and_then(|lowered| names.clone().find_map(|name| Some((name.clone(), overrides::refusal(&lowered, name)?))));
    refused.or_else(|| {
        let mut plain = setting.clone();
        plain.options.settings.clear();
        let may_be_foreign = setting.script.extension().is_none_or(|ending| ending != "vxs");
        let is_foreign = may_be_foreign && plain.load(&mut Report::quoting()).is_ok_and(|model| model.format.is_some());
        names.next().filter(|_| is_foreign).map(|name| (name.clone(), "only a script has params".into()))
    })
}

/// If the script is sound with the last good values, an override that differs from those, and the error that it brings.
fn breaker(setting: &Setting, shared: &Shared) -> Option<(String, String)> {
    let good = shared.state.borrow().overrides.built.clone();
    let (name, _) = setting.options.settings.iter().find(|(name, value)| good.get(name) != Some(value))?;
    let first_error = |setting: &Setting| Some(evaluate(setting)?.diagnostics.into_iter().find(|own| own.is_error()));
    let mut earlier = setting.clone();
    earlier.options.settings = good.into_iter().collect();
    first_error(&earlier)?.is_none().then(|| Some((name.clone(), first_error(setting)??.message.clone())))?
}

fn evaluate(setting: &Setting) -> Option<Lowered> {
    setting.read().ok().map(|file| setting.lower(file.text))
}
