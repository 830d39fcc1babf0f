// What the server sends. Rows count from 0 at the floor, and columns from 1.

type TurnKey = "rotate" | "rotate_clockwise" | "rotate_half";
type Key = TurnKey | "left" | "right" | "down" | "drop" | "hold" | "left_wall" | "right_wall" | "floor";
type Spot = { column: number; degrees: number; row: number; hold?: boolean; spin?: "none" | "mini" | "full" };
type Shape = { cells: [number, number][]; pivot: [number, number] };
/** The rules' settings, by the names that the server gives them. */
type Settings = Record<string, number | string | boolean | null>;
/** Any settings stand beside these. */
type Setup = { rules?: string; seed?: string; controllers?: string[]; speed?: string; pps?: null };
type Agent = {
  name: string;
  kind: "built_in" | "effort" | "own" | "program" | "entry";
  summary: string;
  plays: string[];
};

/** Of a rule set: the settings that cannot be changed, those that it does not have, and its usual limit on pieces. */
type Family = { fixed: string[]; lacking: string[]; max_pieces: number | null };

type Hello = {
  token: string;
  resumed: boolean;
  agents: Agent[];
  presets: Record<string, Settings>;
  families: Record<string, Family>;
  speeds: string[];
  /** The opponents in versus. */
  levels: Record<string, [agent: string, speed: string]>;
};

type Match = {
  id: number;
  rules: string;
  settings: Settings;
  width: number;
  /** The visible rows. Where pieces spawn above them, `rows` is more. */
  height: number | null;
  keys: "farady" | "modern" | "console";
  has_half_turn: boolean;
  has_opponent: boolean;
  score: "lines" | "height" | "score" | "attack";
  seed: string | null;
  rows: number;
  shapes: Record<string, Shape[]>;
  best_has_model: boolean;
  /** `side` is the board, A or B, whose game was asked for, and `subject` is its place among those on show.
   * `omission` tells why that game's later moves are missing. */
  replay: { agents: string[]; side: number; subject: number; omission: "set_up" | "length" | null } | null;
  /** The point of the replay from which this match plays on. */
  origin: { board: number; move: number } | null;
};

/** Rows of cells from `first` upward: a piece's letter, "#" for any other full cell, or ".". */
type Picture = { first: number; cells: string[] };

type Landed = Spot & {
  piece: string;
  cleared: number[];
  attack: number;
  combo: number;
  back_to_back: boolean;
  streak: number;
  perfect: boolean;
};

type Board = Picture & {
  controller: string;
  status: "playing" | "loading" | "thinking" | "waiting" | "over";
  end: string | null;
  fault: string | null;
  translations: Translations;
  version: number;
  pieces: number;
  lines: number;
  height: number;
  holes: number;
  excess: number;
  score: number;
  attack: number;
  /** These two are only in the NES game. */
  level: number | null;
  tetris_rate?: number | null;
  /** The rows of each attack that will rise. */
  pending: number[];
  rate: number | null;
  bottom: number;
  /** The current piece. Once it has gone into the hold, another one is falling. */
  piece: string | null;
  queue: string;
  hold: string | null;
  has_held: boolean;
  falling: (Spot & { piece: string }) | null;
  landing: Spot | null;
  last: Landed | null;
  recorded: number;
  edited: boolean;
};

type Frame = {
  paused: boolean;
  started: boolean;
  /** The number on show while a fight is about to start. */
  countdown: number | null;
  /** Where a replay stands. */
  place: { move: number; moves: number } | null;
  speed: string;
  beat: number | null;
  boards: Board[];
  result: { winner: number | null; final: boolean } | null;
  /** The boards as they stood when the result was decided. */
  finishers: { players: string[]; score: number; failed: boolean; unplayed: boolean }[] | null;
  can_undo: boolean;
  prices: (Price | null)[];
};

type EarlierGame = { number: number; rules: string; controllers: string[]; pieces: number[] };

type Candidate = Spot & { piece: string; rank: number; chosen: boolean; values: Record<string, number | null> };

type Advice = {
  board: number;
  version: number;
  agent: string;
  status: "loading" | "done" | "program" | "failed";
  fault?: string;
  candidates?: Candidate[];
  weighed?: number;
  decided_by?: string | null;
  tied?: number;
};

type Sample = [pieces: number, lines: number, height: number, holes: number, excess: number, score: number];

/** An error. `text` is in English, and is shown only for an agent's own failure, which has no code. */
type Problem = { code: string | null; values: Record<string, string | number>; text: string };

type Findings = {
  unit: "waste" | "risk" | "attack" | "win_chance" | "points" | "score" | "rank";
  first: number;
  moves: number;
  worse: number;
  mean: number;
  bars: [move: number, loss: number][];
  /** The costliest first. */
  blunders: [move: number, loss: number][];
};
type Review = { agent: string; share_done: number; problem: Problem | null; findings: Findings | null };
type Price = {
  move: number;
  loss: number | null;
  fatal: boolean;
  /** Of dying soon, after the played move and after the better one. */
  risks: [number, number] | null;
  played: Spot;
  best: Spot;
  pictures: Picture[];
};

/** The editor's drawing, which only the page has. `version` is that of the board which it shows. */
type Draft = Picture & {
  board: number;
  piece: string | null;
  version: number;
  unsent: boolean;
  problem: Problem | null;
};

/** What a transport tells the page. */
interface Listener {
  /** It is called for each new connection, before any message. */
  opened(): void;
  received(message: { type: string; request?: string }): void;
  /** The socket tries again after "lost" and "full". The engine in the browser stays "failed". */
  closed(reason: "lost" | "full" | "failed"): void;
}

/** The engine's files, by name. */
type Files = Record<string, Blob>;

/** By the judge's English words, and then by language. */
type Translations = Record<string, Record<string, string>>;
