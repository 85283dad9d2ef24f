import type { Failure } from '../corpus/records/reasons.ts';
import type { Format } from './format.ts';

function image(type: string, extensions: string[], start: string): Format {
  return {
    name: 'image',
    mediaTypes: [`image/${type}`],
    extensions,
    signature: new RegExp(`^(?:${start})`, 's'),
    read: (_, { convert }) => convert('image'),
  };
}

/** These are not among the `FORMATS`: they are read only under `--ocr`, and never crawled. */
export const IMAGES: readonly Format[] = [
  image('png', ['.png'], '\x89PNG\r\n\x1a\n'),
  image('jpeg', ['.jpg', '.jpeg'], '\xff\xd8\xff'),
  image('tiff', ['.tif', '.tiff'], 'II\\*\0|MM\0\\*'),
  image('webp', ['.webp'], 'RIFF.{4}WEBP'),
  image('bmp', ['.bmp'], 'BM.{4}\0\0\0\0'),
];

export const UNREAD_IMAGE: Failure = { reason: 'unsupported-type', detail: 'an image, whose text needs --ocr' };

export function imageFormat(body: Buffer): Format | Failure {
  const start = body.toString('latin1', 0, 16);
  return (
    IMAGES.find(({ signature }) => signature?.test(start)) ?? {
      reason: 'unreadable',
      detail: 'a broken image: it does not start as one does',
    }
  );
}
