import type { ProgressEvent } from '../corpus/run/events.ts';
import type { OptionGroup } from '../options/declarations.ts';

/** A flag that is no option of a corpus, but an input of one command. */
export interface OwnFlag {
  help: string;
  /** What stands for the value in the help. A flag without one is a switch. */
  placeholder?: string;
  /** For the help alone. */
  default?: string;
}

export interface Invocation {
  /** The words after the command that are no flags. */
  operands: string[];
  /** The command's own flags: each value given, or `true` for a switch. */
  flags: Record<string, string[] | true | undefined>;
  /** Ready to be passed to the pipeline. */
  session: {
    corpus: string;
    options: Record<string, unknown>;
    unset: string[];
    signal: AbortSignal;
    onEvent(event: ProgressEvent): void;
  };
}

export interface CommandOutput {
  /** What `--json` prints. */
  result: object;
  /** What is printed otherwise. */
  lines: string[];
  /** Each is an error message, and makes the exit status 1. */
  problems?: string[];
}

/** A command loads what it needs when it runs, so that `--help` and a wrong flag answer at once. */
export interface Command {
  name: string;
  summary: string;
  operands?: { name: string; least: number; most: number };
  groups: OptionGroup[];
  flags?: Record<string, OwnFlag>;
  example: string;
  run(invocation: Invocation): Promise<CommandOutput>;
}
