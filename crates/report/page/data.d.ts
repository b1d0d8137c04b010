// The data that src/html/data.rs writes into the page.

type Verdict = "killed" | "survived" | "equivalent" | "invalid";
type Counts = Record<Verdict, number>;
type Mark = "plain" | "good" | "fair" | "poor" | "untested";

interface Located {
  file?: string;
  line?: number;
}

interface OperatorRow extends Counts {
  name: string;
  summary: string;
  mutants: number;
  score: number;
  contribution: number;
  impact: number;
}

interface TestRow extends Located {
  name?: string;
  kills?: number;
  redundant?: boolean;
}

/** The numbers are positions in the page's shared tables. */
type MutantRow = [
  id: string,
  verdict: Verdict,
  description: number,
  reason: number | null,
  killers: number,
  witness: number | null,
  change: number | null,
];

interface Place extends Located {
  site: number;
  key: number;
  element: string;
  counts: Counts;
  mark: Mark;
  kills: [test: number, mutants: number][] | null;
  mutants: MutantRow[];
}

type Witness = [test: string, trail: number[]];

interface Change {
  removes: boolean;
  adds: { from: number; to: number; label: string } | null;
  detail: string | null;
  excerpt: [before: string, old: string, now: string, after: string] | null;
  objects: string | null;
}

interface Listing {
  name: string;
  text: string;
}

interface FunctionRow extends Located, Counts {
  name: string;
  score: number;
}

interface Page {
  score: string;
  note: string;
  sentences: string[];
  counts: Counts;
  operators: OperatorRow[];
  tests: TestRow[];
  wholeMatrix: boolean;
  listings: Listing[];
  functions: FunctionRow[];
  places: Place[];
  texts: string[];
  killers: number[][];
  witnesses: Witness[];
  changes: Change[];
}

interface Mutant {
  id: string;
  verdict: Verdict;
  description: string;
  reason: string | undefined;
  killers: number[];
  witness: Witness | undefined;
  change: Change | undefined;
}

type Child = Node | string | null | undefined | false;

interface Point {
  x: number;
  y: number;
}
