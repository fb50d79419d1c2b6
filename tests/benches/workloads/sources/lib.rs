//! Empty. This package only names the crates whose C the workloads include.
