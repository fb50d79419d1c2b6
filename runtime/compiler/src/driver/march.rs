//! Lets `-march` name the extensions that the definitions have and clang does not.

use isakit_runtime::Backend;

use super::Arguments;
use crate::toolchain::Plan;
use crate::toolchain::quoting::after;

/// The arguments without one such extension, if clang has refused it. Its macro is defined, as for any extension.
pub(super) fn without_refused(backend: Backend, arguments: &Arguments, plan: &Plan) -> Option<Arguments> {
    let march = arguments.march.as_deref().filter(|_| plan.jobs.is_empty())?;
    let said = String::from_utf8_lossy(&plan.messages);
    let names = backend.catalogue().extensions.get().iter().map(|name| name.get());
    names.filter(|name| said.contains(&format!("extension '{name}'"))).find_map(|name| {
        // The first long name needs no underscore before it.
        let pattern = format!(r"(?:_|^(rv\d+[a-rt-wy\d]+)){}(?:(\d+)(?:p(\d+))?)?(_|$)", regex_lite::escape(name));
        let pattern = regex_lite::Regex::new(&pattern).ok()?;
        let found = pattern.captures(march)?;
        let number =
            |group, default| found.get(group).and_then(|it| it.as_str().parse::<u32>().ok()).unwrap_or(default);
        let version = u64::from(number(2, 1)) * 1_000_000 + u64::from(number(3, 0)) * 1_000;
        let rest = pattern.replace(march, "$1$4").into_owned();

        let mut arguments = Arguments { march: Some(rest.clone()), ..arguments.clone() };
        let flags = arguments.clang.iter_mut().filter(|it| after(it, "-march=").is_some());
        flags.for_each(|flag| *flag = format!("-march={rest}").into());
        let definition = format!("-D__riscv_{name}={version}");
        let quiet = ["--start-no-unused-arguments", &definition, "--end-no-unused-arguments"];
        arguments.clang.splice(..0, quiet.map(Into::into));
        Some(arguments)
    })
}
