/** What `--decontaminate` does not search for in one benchmark. Dedup finds these, and the card prints them. */
export interface Exemptions {
  benchmark: string;
  stockPhrases: string[];
  /** Places in the file, such as "line 4", where the question is too short or is all stock. */
  tooShort: string[];
  /** How many places in the file could not be read. */
  unread: number;
}
