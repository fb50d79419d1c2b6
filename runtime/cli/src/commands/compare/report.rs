//! The figures of a comparison, as a table, as JSON and as a page.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

const FORMAT_VERSION: u32 = 1;
const PAGE: &str = include_str!("page.html");

/// The figures for one instruction set.
#[derive(Serialize)]
pub struct Column {
    pub isa: String,
    pub instructions: u64,
    pub cycles: u64,
    pub code_size: u64,
    /// How often each custom instruction has run.
    pub custom: BTreeMap<&'static str, u64>,
}

#[derive(Serialize)]
pub struct Report {
    format_version: u32,
    core: String,
    /// The first is the baseline.
    results: Vec<Column>,
}

#[derive(Serialize)]
struct Row {
    title: String,
    is_custom: bool,
    cells: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    isa: String,
    figure: String,
    /// Against the baseline, or for a custom instruction as a share of all.
    percentage: String,
    /// The length of its bar, out of 100.
    length: f64,
}

impl Report {
    pub fn new(core: &str, results: Vec<Column>) -> Self {
        Self { format_version: FORMAT_VERSION, core: core.to_owned(), results }
    }

    fn total(&self, title: String, figure: fn(&Column) -> u64) -> Row {
        let (baseline, most) =
            (figure(&self.results[0]).max(1) as f64, self.results.iter().map(figure).max().unwrap_or(0));
        let cell = |(index, column): (usize, &Column)| Cell {
            isa: column.isa.clone(),
            figure: figure(column).to_string(),
            percentage: if index == 0 {
                String::new()
            } else {
                format!("{:+.1}%", 100.0 * (figure(column) as f64 / baseline - 1.0))
            },
            length: 100.0 * figure(column) as f64 / most.max(1) as f64,
        };
        Row { title, is_custom: false, cells: self.results.iter().enumerate().map(cell).collect() }
    }

    fn custom(&self, mnemonic: &str) -> Row {
        let cell = |column: &Column| {
            let count = column.custom.get(mnemonic);
            let share = count.map(|&count| 100.0 * count as f64 / column.instructions.max(1) as f64);
            Cell {
                isa: column.isa.clone(),
                figure: count.map_or("-".to_owned(), u64::to_string),
                percentage: share.map_or_else(String::new, |share| format!("{share:.1}%")),
                length: share.unwrap_or(0.0),
            }
        };
        Row { title: mnemonic.to_owned(), is_custom: true, cells: self.results.iter().map(cell).collect() }
    }

    fn rows(&self) -> Vec<Row> {
        let mnemonics: BTreeSet<_> = self.results.iter().flat_map(|column| column.custom.keys().copied()).collect();
        let mut mnemonics = Vec::from_iter(mnemonics);
        mnemonics.sort_by_key(|mnemonic| Reverse(self.results.iter().filter_map(|it| it.custom.get(mnemonic)).max()));
        let totals = [
            self.total("instructions".to_owned(), |it| it.instructions),
            self.total(format!("cycles on {}", self.core), |it| it.cycles),
            self.total("bytes of code".to_owned(), |it| it.code_size),
        ];
        totals.into_iter().chain(mnemonics.into_iter().map(|mnemonic| self.custom(mnemonic))).collect()
    }

    pub fn table(&self) -> String {
        let heading = self.results.iter().flat_map(|column| [column.isa.clone(), String::new()]);
        let line = |row: Row| {
            [row.title].into_iter().chain(row.cells.into_iter().flat_map(|it| [it.figure, it.percentage])).collect()
        };
        let lines: Vec<Vec<_>> = [[String::new()].into_iter().chain(heading).collect()]
            .into_iter()
            .chain(self.rows().into_iter().map(line))
            .collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let cell = |(column, text): (usize, &String)| match (column, width(column)) {
            (0, width) => format!("{text:width$}"),
            (_, 0) => String::new(),
            (_, width) => format!("{text:>0$}", width + 1 + 2 * (column % 2)),
        };
        let text = |line: &Vec<String>| line.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned();
        lines.iter().map(text).collect::<Vec<_>>().join("\n")
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    pub fn html(&self) -> String {
        let mut context = tera::Context::new();
        context.insert("rows", &self.rows());
        context.insert("results", &self.results);
        tera::Tera::one_off(PAGE, &context, true).expect("the page's template fits its rows")
    }
}
