/** How Redoc, RapiDoc, Stoplight Elements, Scalar and Swagger UI are told which file to show. */
const VIEWERS = [
  /<(?:redoc|rapi-doc|elements-api)\s[^>]{0,1000}?(?<=\s)(?:spec-url|apiDescriptionUrl)=["']?([^"'\s>]+)/gi,
  /<script(?=[^>]{0,1000}\sid=["']?api-reference)[^>]{0,1000}\sdata-url=["']?([^"'\s>]+)/gi,
];
const CALLS = [
  /Redoc\.init\(\s*["'`]([^"'`\s$]+)["'`]\s*[,)]/g,
  /(?:SwaggerUI(?:Bundle)?|createApiReference)\([^()]{0,1000}?\burl["']?\s*:\s*["'`]([^"'`\s$]+)["'`]\s*[,}]/g,
];

/** The OpenAPI files that a page's viewer would load, as they are written. A manual's example of one is no script. */
export function descriptionsIn(html: string): string[] {
  if (!/redoc|rapi-doc|elements-api|api-?reference|swaggerui/i.test(html)) return [];
  const found = (text: string, patterns: RegExp[]): string[] =>
    patterns.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, href]) => href.replaceAll('&amp;', '&')));
  const scripts = html.split(/<script\b/i).slice(1);
  return [...found(html, VIEWERS), ...scripts.flatMap((script) => found(script.split(/<\/script/i, 1)[0], CALLS))];
}
