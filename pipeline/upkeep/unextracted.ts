// For `sample`: the Documents of pages that a run has passed over. They are made for the moment, and not stored.

import type { Layout } from '../corpus/files/layout.ts';
import { lineInSegment, segmentOf } from '../corpus/records/parts.ts';
import { readSegment } from '../corpus/warc/segments.ts';
import type { Extraction } from '../extract/page.ts';
import { extractionSettings } from '../extract/settings.ts';
import type { Settings } from '../options/settings.ts';
import { PageExtractor } from '../read/threads.ts';

/** By version. There are none where a plug-in has a part in extraction: it may be what hides a secret. */
export async function extractVersions(
  layout: Layout,
  options: Settings,
  versions: number[],
): Promise<Map<number, Extraction>> {
  const settings = extractionSettings(options);
  const extractor = new PageExtractor();
  const made = new Map<number, Extraction>();
  for (const segment of new Set(settings.plugins.length > 0 ? [] : versions.map(segmentOf))) {
    const wanted = versions.filter((version) => segmentOf(version) === segment);
    const byLine = new Map(wanted.map((version) => [lineInSegment(version), version]));
    let line = 0;
    for await (const page of readSegment(layout, segment)) {
      const version = byLine.get(line++);
      if (version === undefined) continue;
      const result = await extractor.extract({ page, settings, pluginFiles: {} });
      if ('document' in result) made.set(version, result);
    }
  }
  return made;
}
