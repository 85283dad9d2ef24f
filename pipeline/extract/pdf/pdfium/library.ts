// PDFium, the PDF engine of Chromium, as WebAssembly. Its C functions are documented in its public/fpdf_*.h.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { init, type Methods, type PdfiumRuntimeMethods } from '@embedpdf/pdfium';
import type { Box } from '../sheet.ts';

/** Takes (x, y) to (ax + cy + e, bx + dy + f). */
export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

const OUT_BYTES = 8192;
/** A longer string is read as empty. The format itself once allowed 32,767 characters. */
const MAX_TEXT_BYTES = 2 ** 17;

export class Pdfium {
  /** The functions themselves. Their wrappers would cost more than they do. */
  readonly c: Methods & PdfiumRuntimeMethods['wasmExports'];
  /** The address of some room for what a function gives back. */
  readonly out: number;
  readonly #names = new Map<string, number>();
  readonly #heap: { HEAPU8: Uint8Array; HEAPF32: Float32Array; HEAPF64: Float64Array; HEAP32: Int32Array };

  constructor({ pdfium }: Awaited<ReturnType<typeof init>>) {
    this.c = pdfium.wasmExports as Pdfium['c'];
    this.#heap = pdfium as never;
    this.c.PDFiumExt_Init();
    this.out = this.c.malloc(OUT_BYTES);
  }

  /** It is another array after the memory has grown. */
  get memory(): Uint8Array {
    return this.#heap.HEAPU8;
  }

  float(index: number): number {
    return this.#heap.HEAPF32[this.out / 4 + index];
  }

  double(index: number): number {
    return this.#heap.HEAPF64[this.out / 8 + index];
  }

  int(index: number): number {
    return this.#heap.HEAP32[this.out / 4 + index];
  }

  matrix(): Matrix {
    return [this.float(0), this.float(1), this.float(2), this.float(3), this.float(4), this.float(5)];
  }

  /** The address of a constant name, as a C string. */
  name(name: string): string {
    const address = this.#names.get(name) ?? this.c.malloc(name.length + 1);
    this.#names.set(name, address);
    this.memory.set(Buffer.from(`${name}\0`), address);
    // The package's types are those of its wrappers, which take the string itself.
    return address as unknown as string;
  }

  /** `write` fills a buffer, and says how many bytes the text takes with its closing NUL. */
  text(write: (buffer: number, bytes: number) => number, encoding: 'utf16le' | 'utf8' = 'utf16le'): string {
    const bytes = write(this.out, OUT_BYTES);
    if (bytes > MAX_TEXT_BYTES) return '';
    const buffer = bytes > OUT_BYTES ? this.c.malloc(bytes) : this.out;
    if (buffer !== this.out) write(buffer, bytes);
    const text = Buffer.from(this.memory.buffer, buffer, bytes).toString(encoding).replace(/\0$/, '');
    if (buffer !== this.out) this.c.free(buffer);
    return text;
  }
}

let loading: Promise<Pdfium> | undefined;

const WASM = createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm');

export function loadPdfium(): Promise<Pdfium> {
  // Given its code, the package downloads nothing.
  loading ??= init({ wasmBinary: readFileSync(WASM) } as never).then((module) => new Pdfium(module));
  return loading;
}

/** After a trap its memory may be in any state, so the next file gets a new one. */
export function discardPdfium(): void {
  loading = undefined;
}

/** The first matrix, and then the second. */
export function times(m: Matrix, n: Matrix): Matrix {
  return [
    m[0] * n[0] + m[1] * n[2],
    m[0] * n[1] + m[1] * n[3],
    m[2] * n[0] + m[3] * n[2],
    m[2] * n[1] + m[3] * n[3],
    m[4] * n[0] + m[5] * n[2] + n[4],
    m[4] * n[1] + m[5] * n[3] + n[5],
  ];
}

/** Where a box of the page goes, given two opposite corners. */
export function placed(m: Matrix, x1: number, y1: number, x2: number, y2: number): Box {
  const fromX = m[0] * x1 + m[2] * y1 + m[4];
  const fromY = m[1] * x1 + m[3] * y1 + m[5];
  const toX = m[0] * x2 + m[2] * y2 + m[4];
  const toY = m[1] * x2 + m[3] * y2 + m[5];
  return spanned(fromX, fromY, toX, toY);
}

/** The box between two opposite corners. */
export function spanned(fromX: number, fromY: number, toX: number, toY: number): Box {
  return {
    left: Math.min(fromX, toX),
    top: Math.min(fromY, toY),
    right: Math.max(fromX, toX),
    bottom: Math.max(fromY, toY),
  };
}
