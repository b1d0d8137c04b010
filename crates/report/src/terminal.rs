//! The report for a terminal: one screen, however many mutants survive.

use std::io::{self, Write};

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use mutineer_analysis::{Mutant, SiteSummary, Verdict, WitnessSearch};
use mutineer_syntax::wording::{counted, grouped, listed};
use unicode_width::UnicodeWidthStr;

use crate::{Report, percent};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();

/// The part of a screen that survivors may fill.
const SURVIVOR_ROWS: usize = 16;
const SCREEN_COLUMNS: usize = 100;
const FEW_TESTS: usize = 2;

/// The score, the operators and the redundant tests.
pub fn write_figures(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_score(out, report)?;
    write_operators(out, report)?;
    write_redundant_tests(out, report, FEW_TESTS)
}

/// The figures, and the most telling survivors.
pub fn write_screen(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_score(out, report)?;
    write_operators(out, report)?;
    let weak = report.summary().weak_sites(report.subject());
    if !weak.is_empty() {
        let places = counted(weak.len(), "place");
        writeln!(
            out,
            "\n{BOLD}Faults that the tests miss{BOLD:#}, in {places}, most telling first"
        )?;
    }
    let shown = screenful(report, &weak);
    shown.iter().try_for_each(|lines| writeln!(out, "{}", lines.join("\n")))?;
    if shown.len() < weak.len() {
        let more = counted(weak.len() - shown.len(), "more place");
        writeln!(out, "… and {more}: --all lists every survivor, --html FILE shows them")?;
    }
    write_redundant_tests(out, report, FEW_TESTS)
}

/// The lines of as many places as fit. The operators take turns, so that a screen is not filled
/// with one kind of fault.
fn screenful(report: &Report, weak: &[&SiteSummary]) -> Vec<Vec<String>> {
    let operator = |site: &SiteSummary| site.example.map(|mutant| mutant.operator);
    let turns = weak.chunk_by(|a, b| operator(a) == operator(b)).flat_map(|sites| 0..sites.len());
    let mut by_turn: Vec<_> = turns.zip(0..weak.len()).collect();
    by_turn.sort_unstable();
    let (mut shown, mut rows) = (Vec::new(), 0);
    for (_, rank) in by_turn {
        let mut lines = vec![place_heading(report, weak[rank])];
        lines.extend(
            weak[rank].example.into_iter().flat_map(|mutant| survivor_lines(report, mutant)),
        );
        rows += lines
            .iter()
            .map(|line| strip_str(line).to_string().width().div_ceil(SCREEN_COLUMNS))
            .sum::<usize>();
        if rows > SURVIVOR_ROWS && !shown.is_empty() {
            break;
        }
        shown.push((rank, lines));
    }
    shown.sort();
    shown.into_iter().map(|(_, lines)| lines).collect()
}

/// The same report with every survivor. The analysis must have kept its groups.
pub fn write_survivors(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for site in report.summary().weak_sites(report.subject()) {
        writeln!(out, "{}", place_heading(report, site))?;
        for (mutant, group) in report.analysis.mutants_at(site.site) {
            if group.verdict == Verdict::Survived {
                writeln!(out, "{}", survivor_lines(report, mutant).join("\n"))?;
            }
        }
        writeln!(out)?;
    }
    write_score(out, report)?;
    write_operators(out, report)?;
    write_redundant_tests(out, report, usize::MAX)
}

fn write_score(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let counts = report.summary().counts();
    let tests = counted(report.judge.tests().len(), "test");
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", report.title, report.about)?;
    let style = if counts.survived == 0 { GREEN.bold() } else { RED.bold() };
    write!(
        out,
        "{style}Mutation score {}{style:#} with {tests}: {} killed, {} survived",
        percent(counts.score()),
        grouped(counts.killed),
        grouped(counts.survived)
    )?;
    for (number, verdict) in [(counts.equivalent, "equivalent"), (counts.invalid, "invalid")] {
        if number > 0 {
            write!(out, ", {} {verdict}", grouped(number))?;
        }
    }
    writeln!(out)?;
    report.sentences().try_for_each(|sentence| writeln!(out, "{sentence}"))
}

fn write_operators(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let heading = [
        "operator",
        "mutants",
        "killed",
        "survived",
        "equivalent",
        "score",
        "contribution",
        "impact",
    ];
    let mut rows = vec![heading.map(String::from)];
    rows.extend(report.operators().map(|(operator, counts, figures)| {
        [
            operator.name.to_string(),
            grouped(counts.total()),
            grouped(counts.killed),
            grouped(counts.survived),
            grouped(counts.equivalent),
            if counts.killable() == 0 { "-".to_string() } else { percent(figures.score) },
            percent(figures.contribution),
            format!("{:+.1}%", figures.impact * 100.0),
        ]
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    writeln!(out)?;
    for (number, row) in rows.iter().enumerate() {
        let style = if number == 0 { DIM } else { Style::new() };
        write!(out, "{style}  {:<1$}", row[0], width(0))?;
        (1..row.len())
            .filter(|&column| {
                heading[column] != "equivalent" || rows[1..].iter().any(|row| row[column] != "0")
            })
            .try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column)))?;
        writeln!(out, "{style:#}")?;
    }
    Ok(())
}

fn place_heading(report: &Report, weak: &SiteSummary) -> String {
    let site = report.subject().site(weak.site);
    let location = site.location.map(|location| format!("{location}  ")).unwrap_or_default();
    let survivors = counted(weak.counts.survived, "survivor");
    let note = if weak.never_tried() { ", never tried" } else { "" };
    format!("{location}{BOLD}{}{BOLD:#}  {DIM}({survivors}{note}){DIM:#}", site.element)
}

fn survivor_lines(report: &Report, mutant: Mutant) -> Vec<String> {
    let (operator, fault) = (report.operator_name(mutant), report.subject().describe(mutant));
    let mut lines = vec![format!("    {RED}fault{RED:#}  {fault} {DIM}({operator}){DIM:#}")];
    match report.search(mutant) {
        Some(WitnessSearch::Found(witness)) => {
            let mut steps = witness.test.lines();
            lines.extend(steps.next().map(|first| format!("    {GREEN}test{GREEN:#}   {first}")));
            lines.extend(steps.map(|step| format!("           {step}")));
        }
        Some(WitnessSearch::NotFound(bounds)) => {
            lines.push(format!("    {DIM}no test was found within {bounds}{DIM:#}"));
        }
        Some(WitnessSearch::Equivalent) | None => {}
    }
    lines
}

fn write_redundant_tests(out: &mut dyn Write, report: &Report, most: usize) -> io::Result<()> {
    let redundant = report.summary().redundant_tests().unwrap_or_default();
    if redundant.is_empty() {
        return Ok(());
    }
    let labels = redundant.iter().map(|&test| &report.judge.tests()[test as usize]);
    writeln!(
        out,
        "\n{BOLD}{}{BOLD:#} (the others kill as much): {}",
        counted(redundant.len(), "redundant test"),
        listed(labels, most)
    )
}
