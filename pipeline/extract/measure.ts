import type { StatedLanguage } from '../corpus/records/content.ts';
import { type Document, sha256 } from '../corpus/records/document.ts';
import { isoCode } from '../corpus/records/language-codes.ts';
import { packed } from '../corpus/records/measures.ts';
import { QUALITY_FLAGS, type QualityFlag } from '../corpus/records/quality-flags.ts';
import { utf8Of } from '../corpus/records/utf8.ts';
import { languageInUrl } from './language/address.ts';
import { detectLanguage } from './language/index.ts';
import { checkedLanguage } from './language/stated.ts';
import { qualityFlags } from './quality/index.ts';
import { qualityMeasures } from './quality/measures.ts';
import { proseOf } from './quality/prose.ts';
import { scanWords } from './quality/words.ts';

const MIN_PROSE_WORDS = 10;

export interface Measurable extends Pick<Document, 'url' | 'text' | 'markdown'> {
  isPlain?: boolean;
  isCode?: boolean;
  declaredLanguage: string | null;
  statedLanguage?: StatedLanguage;
  /** Those that come from how the file was read. */
  flags?: QualityFlag[];
}

/** What is found beside a Document's fields. */
type Findings = { misdeclaresLanguage: boolean; measures: string };
type Measures = Pick<Document, 'language' | 'language_score' | 'word_count' | 'content_hash' | 'quality_flags'>;

/** These come from how a file was read, so they hold for any part of its text. */
const FLAGS_OF_READING: QualityFlag[] = ['unread-pages', 'ocr', 'partial', 'listing', 'jumbled'];

/** A Document with another text, and with all that follows from that. */
export async function withTexts(
  document: Document,
  { text, markdown }: Pick<Document, 'text' | 'markdown'>,
  { declaredLanguage = null, statedLanguage }: Partial<Measurable>,
): Promise<{ document: Document } & Findings> {
  const { misdeclaresLanguage, measures, ...fields } = await measure({
    isCode: document.extractor === 'source',
    url: document.url,
    text,
    markdown,
    isPlain: document.content_type === 'text/plain',
    declaredLanguage,
    statedLanguage,
    flags: FLAGS_OF_READING.filter((flag) => document.quality_flags.includes(flag)),
  });
  return { document: { ...document, text, markdown, ...fields, token_count: null }, misdeclaresLanguage, measures };
}

/** The fields of a Document that follow from its text. */
export async function measure(page: Measurable): Promise<Measures & Findings> {
  const { text, declaredLanguage, statedLanguage, flags = [] } = page;
  const prose = proseOf(text, page.isPlain ? text : page.markdown);
  // A page of tables has its language in them.
  const sample = prose.words.alphabetic < MIN_PROSE_WORDS ? { text, words: scanWords(text) } : prose;
  const detected = page.isCode
    ? null
    : await (statedLanguage ? checkedLanguage(sample, statedLanguage) : detectLanguage(sample, declaredLanguage));
  const language = detected?.code ?? null;
  const quality = qualityMeasures(prose, language, text);
  return {
    language,
    language_score: detected?.score ?? null,
    word_count: prose.wordCount,
    content_hash: sha256(utf8Of(text)),
    quality_flags: [...qualityFlags(quality), ...QUALITY_FLAGS.filter((flag) => flags.includes(flag))],
    measures: packed(quality),
    misdeclaresLanguage: [isoCode(declaredLanguage), languageInUrl(page.url)].some((code) => code && code !== language),
  };
}
