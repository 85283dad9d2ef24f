// Swagger UI and Redoc show an OpenAPI file. The reference is that file, and its facts may be anywhere in the corpus.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { type Differences, NUMBER, referenceOf, WORD } from '../fidelity.ts';
import { type Site, serveFolder } from '../site.ts';
import { built } from './build.ts';

const METHOD = /^(get|put|post|delete|options|head|patch|trace)$/;
const markdown = new MarkdownIt({ html: true });

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];
const phraseOf = (text: string): string => wordsOf(text).join(' ');

/** Each operation as its method and path, each parameter's name, and the summaries and descriptions in and under them. */
function factsOf(api: { info: object; paths: Record<string, object> }): string[] {
  const facts = Object.entries(api.paths).flatMap(([path, item]) =>
    Object.keys(item).flatMap((key) => (METHOD.test(key) ? `${key} ${path}` : [])),
  );
  const seen = new Set<object>();
  const visit = (node: object): void => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const [key, value] of Object.entries(node)) {
      if (/^(examples?$|x-)/.test(key)) continue;
      if (typeof value === 'object' && value) visit(value);
      else if (key === '$ref') visit(`${value}`.split('/').slice(1).reduce<object>(Reflect.get, api));
      else if (key === 'name' && 'in' in node) facts.push(value);
      else if (key === 'summary' || key === 'description')
        for (const paragraph of value.split(/\n\s*\n/))
          facts.push(referenceOf(markdown.render(paragraph), { content: 'body' }).content);
    }
  };
  visit(api.info);
  visit(api.paths);
  return [...new Set(facts.map(phraseOf))];
}

/** A fact is lost unless the corpus has it word for word. A word or a number is extra if the file has it nowhere. */
function compareWithFile(corpus: string, source: string): Differences {
  const facts = factsOf(JSON.parse(source));
  const said = ` ${phraseOf(corpus)} `;
  const file = source.replaceAll('\\n', '\n');
  const [words, numbers] = [new Set(wordsOf(file)), new Set(file.match(NUMBER))];
  // A viewer names version 3.1.0 of the standard as 3.1.
  numbers.add(JSON.parse(source).openapi.replace(/\.\d+$/, ''));
  return {
    wanted: facts.flatMap(wordsOf).join('').length,
    got: wordsOf(corpus).join('').length,
    lost: facts.filter((fact) => !said.includes(` ${fact} `)).flatMap(wordsOf),
    leaked: wordsOf(corpus).filter((word) => !words.has(word)),
    listings: [],
    allListings: 0,
    numbers: (corpus.match(NUMBER) ?? []).filter((number) => !numbers.has(number)),
  };
}

function apiSite(generator: string, name: string, viewer: string, assets: string, body: string): Site {
  return {
    generator,
    async open() {
      const folder = built({
        name,
        packages: [viewer, '@readme/oas-examples@8.2.2'],
        files: {
          'out/index.html': `<!doctype html><html lang="en"><meta charset="utf-8"><title>API</title><body>${body}`,
        },
        command: `cp node_modules/${assets} out
          cp node_modules/@readme/oas-examples/3.1/json/train-travel.json out/openapi.json`,
      });
      const url = `${await serveFolder(folder)}/`;
      const source = readFileSync(join(folder, 'openapi.json'), 'utf8');
      // The viewers print the address that they have the file from.
      const corpusOf = (texts: Map<string, string>) => [...texts.values()].join('\n').replaceAll(url, '');
      return { seeds: [url], judge: (texts) => [{ url, ...compareWithFile(corpusOf(texts), source) }] };
    },
  };
}

export const swaggerUi = apiSite(
  'Swagger UI',
  'swagger-ui',
  'swagger-ui-dist@5.36.0',
  'swagger-ui-dist/swagger-ui.css node_modules/swagger-ui-dist/swagger-ui-bundle.js',
  `<link rel="stylesheet" href="swagger-ui.css"><div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>
  <script>SwaggerUIBundle({ url: 'openapi.json', dom_id: '#swagger-ui', validatorUrl: null })</script>`,
);

export const redoc = apiSite(
  'Redoc',
  'redoc',
  'redoc@2.5.4',
  'redoc/bundles/redoc.standalone.js',
  '<redoc spec-url="openapi.json"></redoc><script src="redoc.standalone.js"></script>',
);
