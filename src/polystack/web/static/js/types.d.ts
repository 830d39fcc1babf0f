// What the server sends. Rows count from 0 at the floor, and columns from 1.

type Key = "left" | "right" | "down" | "rotate" | "drop";
type Spot = { column: number; degrees: number; row: number };
type Shape = { cells: [number, number][]; pivot: [number, number] };
/** The rules' settings, by the names that the server gives them. */
type Settings = Record<string, number | string | null>;
/** Any settings stand beside these. */
type Setup = { rules?: string; seed?: string; controllers?: string[]; speed?: string };
type Agent = { name: string; kind: "built_in" | "own" | "program"; summary: string; plays: string[] };

type Hello = {
  token: string;
  resumed: boolean;
  agents: Agent[];
  presets: Record<string, Settings>;
  limits: Record<string, [number, number] | undefined>;
  speeds: string[];
};

type Match = {
  id: number;
  rules: string;
  settings: Settings;
  width: number;
  height: number | null;
  score: "lines" | "height";
  seed: string | null;
  rows: number;
  shapes: Record<string, Shape[]>;
  replay: { moves: number; agent: string } | null;
};

/** Rows of cells from `first` upward: a piece's letter, "#" for any other full cell, or ".". */
type Picture = { first: number; cells: string[] };

type Board = Picture & {
  controller: string;
  status: "playing" | "loading" | "thinking" | "waiting" | "over";
  end: string | null;
  fault: string | null;
  version: number;
  pieces: number;
  lines: number;
  height: number;
  holes: number;
  excess: number;
  rate: number | null;
  bottom: number;
  piece: string | null;
  falling: Spot | null;
  landing: Spot | null;
  last: (Spot & { piece: string; cleared: number[] }) | null;
  recorded: number;
  edited: boolean;
};

type Frame = {
  paused: boolean;
  started: boolean;
  speed: string;
  beat: number | null;
  boards: Board[];
  result: { winner: number | null; final: boolean } | null;
};

type Candidate = Spot & { values: Record<string, number | null> };

type Advice = {
  board: number;
  version: number;
  agent: string;
  status: "loading" | "done" | "program" | "failed";
  fault?: string;
  candidates?: Candidate[];
  weighed?: number;
  decided_by?: string | null;
};

type Sample = [pieces: number, lines: number, height: number, holes: number, excess: number];
type Draft = Picture & { board: number; bottom: number; problem: string };
