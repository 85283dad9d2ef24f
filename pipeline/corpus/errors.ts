/** The command or its input is wrong. Nothing was changed on disk. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** The corpus is of a later release. */
export class NewerFormatError extends UsageError {}

/** Another run holds the corpus. */
export class CorpusLockedError extends Error {
  override name = 'CorpusLockedError';
}

/** The corpus's changes do not go on from where a reader has left off. */
export class HistoryError extends Error {
  override name = 'HistoryError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A file system's complaint without the call and the path, for a message that names the file itself. */
export function causeOf(error: unknown): string {
  return messageOf(error).replace(/, \w+ '.*'$/s, '');
}

/** SQLite's result codes that are acted on. The low byte of an extended code is one of these. */
const SQLITE_CODES: Partial<Record<number, string>> = {
  1: 'SQLITE_ERROR',
  5: 'SQLITE_BUSY',
  8: 'SQLITE_READONLY',
  10: 'SQLITE_IOERR',
  11: 'SQLITE_CORRUPT',
  13: 'SQLITE_FULL',
  14: 'SQLITE_CANTOPEN',
  26: 'SQLITE_NOTADB',
};

/** The code of an error, or else of its cause: the system's, SQLite's or one of ours. */
export function codeOf(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { code, errcode, cause } = error as { code?: unknown; errcode?: number; cause?: unknown };
  return (errcode && SQLITE_CODES[errcode & 0xff]) || (typeof code === 'string' ? code : codeOf(cause));
}

const hasCode = (error: unknown, ...codes: string[]): boolean => codes.includes(codeOf(error) ?? '');

/** An error as plain data. An `Error` loses its code on the way to another thread or process, and this does not. */
export interface PackedError {
  isPackedError: true;
  message: string;
  code?: string;
  stack?: string;
}

export function packError(error: unknown): PackedError {
  const stack = error instanceof Error ? error.stack : undefined;
  return { isPackedError: true, message: messageOf(error), code: codeOf(error), stack };
}

/** Any other value is given back as it is. */
export function unpackError(thrown: unknown): unknown {
  if (!(thrown as Partial<PackedError> | null)?.isPackedError) return thrown;
  const { message, code, stack } = thrown as PackedError;
  return Object.assign(new Error(message), code && { code }, stack && { stack });
}

/** For a channel that carries only text, as a job queue does for a failure. */
export function errorAsText(error: unknown, context: string): string {
  return JSON.stringify({ ...packError(error), message: context + messageOf(error), stack: undefined });
}

/** Any other text becomes the message of an error without a code. */
export function errorInText(text: string, context: string): Error {
  const { message, code }: Partial<PackedError> = text.startsWith('{"isPackedError"')
    ? JSON.parse(text)
    : { message: text };
  return Object.assign(new Error(context + message), code && { code });
}

/** Why a write found no room, or null for any other error. */
export function writeFailure(error: unknown): string | null {
  if (hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG', 'SQLITE_FULL')) return 'there is no space left';
  // SQLite reports a quota, a limit on file size, and no room for its shared memory only with this code.
  return hasCode(error, 'SQLITE_IOERR') ? 'there is no space left, or the disk is failing' : null;
}

/** The file system is read-only, or the user may not write there. */
export function isReadOnly(error: unknown): boolean {
  return hasCode(error, 'EROFS', 'EACCES', 'EPERM', 'SQLITE_READONLY', 'SQLITE_CANTOPEN');
}

export function isNoDatabase(error: unknown): boolean {
  return hasCode(error, 'SQLITE_NOTADB', 'SQLITE_CORRUPT');
}

const DAMAGED_FILE = 'ERR_DAMAGED_FILE';

/** For damage that a run meets on its way. The next run then reads every file, and mends what it finds. */
export function damagedFile(path: string, cause?: unknown): Error {
  const error = new Error(`${path} is damaged${cause ? ` (${messageOf(cause)})` : ''}`, { cause });
  return Object.assign(error, { code: DAMAGED_FILE });
}

export function isDamage(error: unknown): boolean {
  return hasCode(error, DAMAGED_FILE) || isNoDatabase(error);
}
