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

/** A file system's complaint without the call and the path, for a message that names the file itself. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/, \w+ '.*'$/s, '');
}

/** Why a write found no room, or null for any other error. It goes by the message, as an error from a worker thread has lost its code. */
export function writeFailure(error: unknown): string | null {
  const message = messageOf(error);
  if (/\b(ENOSPC|EDQUOT|EFBIG)\b|database or disk is full/.test(message)) return 'there is no space left';
  // SQLite reports a quota, a limit on file size, and no room for its shared memory only with these words.
  return /disk I\/O error/.test(message) ? 'there is no space left, or the disk is failing' : null;
}

/** SQLite's words for a file that is damaged. */
export function isNoDatabase(error: unknown): boolean {
  return /file is not a database|malformed|unsupported file format/.test(messageOf(error));
}

/** For damage that a run meets on its way. The next run then reads every file, and mends what it finds. */
export function damagedFile(path: string, cause?: unknown): Error {
  return new Error(`${path} is damaged${cause ? ` (${messageOf(cause)})` : ''}`, { cause });
}

/** It goes by the message, like `writeFailure`. */
export function isDamage(error: unknown): boolean {
  return / is damaged( \(.*\))?$/s.test(messageOf(error)) || isNoDatabase(error);
}
