// A pupil's program on the page; see `web/entries/`.

type EntryLimits = { first_seconds: number; move_seconds: number; output_bytes: number };
/** The session asks for a game. The first line is `start`, and the others are items. */
type EntryRun = { run: number; lines: string[]; limits: EntryLimits };
type EntryReport = {
  run: number;
  end: string;
  fault: string | null;
  translations: Translations;
  causes: string[];
  pieces: number;
  score: number;
  yardsticks: Record<string, number>;
};

type Program = { language: "python" | "javascript"; source: string };

/** What a run tells. `stop` is one of the `STOPS` of `entries/judge.py`, and `errors` is text on standard error. */
type RunNews = { started?: boolean; reply?: string; errors?: string; stop?: string };

/** The judge's end of a program's standard streams, within the sandbox. */
interface Streams {
  /** Whether an item has been read and not yet answered. */
  readonly awaitsAnswer: boolean;
  /** Return the next line, or null at the end. The answer to the last item must have come. */
  nextLine(): string | null;
  print(text: string): void;
  printError(text: string): void;
  /** The program wants more input though it owes an answer. */
  waitsInVain(isUnflushed?: boolean): void;
  ends(hasFailed: boolean): void;
}

/** It imports one of the page's scripts within the sandbox, where they have no address. */
type Load = (name: string) => Promise<unknown>;
