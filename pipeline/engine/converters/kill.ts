/** What V8 prints when its heap is full, and what the watchdog prints too. */
export const OUT_OF_MEMORY = 'out of memory';

/** A converter leads a process group, so that Ctrl-C does not look like its crash, and so that Tesseract ends with it. */
export const HAS_GROUPS = process.platform !== 'win32';

export function killGroup(leader: number): void {
  try {
    process.kill(HAS_GROUPS ? -leader : leader, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
