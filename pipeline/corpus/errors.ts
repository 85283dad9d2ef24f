/** The command or its input is wrong. Nothing was changed on disk. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** Another run holds the corpus. */
export class CorpusLockedError extends Error {
  override name = 'CorpusLockedError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Goes by the message, which is all that survives the way out of a worker thread. */
export function isDiskFull(error: unknown): boolean {
  return /\b(ENOSPC|EDQUOT|EFBIG)\b|database or disk is full/.test(messageOf(error));
}
