import type { Span } from './spans.ts';

/**
 * Tokens that say by a prefix or a mark what they are. A repetition has a bound, or else nothing after it can fail, so
 * the search takes linear time.
 */
const FORMS: Record<string, RegExp> = {
  AWS: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z2-7]{16}(?![A-Za-z\d])/,
  GitHub: /gh[pousr]_[A-Za-z\d]{36,255}|github_pat_[A-Za-z\d]{22}_[A-Za-z\d]{59}/,
  GitLab:
    /(?:gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|soat|ffct)-|GR1348941)[\w-]{20,300}(?:(?:\.[a-z\d]{2})?\.[a-z\d]{9}\b)?/,
  Slack: /(?:xoxe\.)?(?:xox[abeprs]|xapp)-\d{1,15}-[A-Za-z\d-]{20,300}/,
  Stripe: /[sr]k_(?:live|test)_[A-Za-z\d]{24,247}|whsec_[A-Za-z\d+/]{32,64}/,
  Google: /AIza[\w-]{35}(?![\w-])|GOCSPX-[\w-]{28}|ya29\.(?:c\.)?[\w-]{50,2048}/,
  OpenAI: /sk-(?:proj|svcacct|admin)-[\w-]{48,250}|sk-[A-Za-z\d]{48}(?![A-Za-z\d])/,
  Anthropic: /sk-ant-[a-z]{3,5}\d\d-[\w-]{80,250}/,
  npm: /npm_[A-Za-z\d]{36}(?![A-Za-z\d])/,
  PyPI: /pypi-AgE[\w-]{80,2048}/,
  'Hugging Face': /(?:hf|api_org)_[A-Za-z\d]{34}(?![A-Za-z\d])/,
  RubyGems: /rubygems_[a-f\d]{48}/,
  Docker: /dckr_[op]at_[\w-]{27,32}/,
  DigitalOcean: /do[opr]_v1_[a-f\d]{64}/,
  Shopify: /shp(?:at|ca|pa|ss)_[a-fA-F\d]{32}/,
  SendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  Vault: /hv[sbr]\.[\w-]{90,500}/,
  age: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  // It starts only where a run of its own characters does, so no run is gone through twice.
  JWT: /(?<![_-])eyJ[\w-]{10}[\w-]*\.(?:eyJ[\w-]+\.[\w-]{20}|[\w-]*\.[\w-]+\.[\w-]+\.[\w-]{20})[\w-]*/,
};

/** Secrets that only the words before them give away. Those words stay. */
const AFTER_CUE: Record<string, RegExp> = {
  'AWS secret key': /(?:secret_?access_?key|aws_?secret_?key)[\s"'`:=>*]{1,12}([a-z\d/+]{40})(?![a-z\d/+])/,
  'AWS session token': /(?:aws_?session_?token|"SessionToken)[\s"'`:=>*]{1,12}([a-z\d/+]{100}[a-z\d/+=]*)/,
  'Azure storage': /AccountKey=([a-z\d/+]{86}==)/,
  'Slack webhook': /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/([a-z\d]{24})/,
};

const anyOf = (forms: Record<string, RegExp>): string =>
  Object.values(forms)
    .map(({ source }) => source)
    .join('|');

/** A token may follow an escape, such as `\n` or `%20`, but no other letter or digit. */
const TOKEN = new RegExp(String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}))(?:${anyOf(FORMS)})`, 'g');
const CUED = new RegExp(anyOf(AFTER_CUE), 'gi');

/** As in `ghp_xxxx…`, or `glpat-put-your-own-token-here`. */
function isPlaceholder(token: string): boolean {
  const isWords = /^[a-z]+(?:[_-](?:[a-z]{1,14}|[A-Z]{1,14})){3,20}$/.test(token);
  return isWords || /(.)\1{11}$/.test(token.slice(-12));
}

export function findTokens(text: string): Span[] {
  return [...text.matchAll(TOKEN)].flatMap(({ 0: token, index }): Span[] =>
    isPlaceholder(token) ? [] : [[index, index + token.length]],
  );
}

export function findCuedTokens(text: string): Span[] {
  return [...text.matchAll(CUED)].flatMap((match): Span[] => {
    const token = match.slice(1).find(Boolean) as string;
    const end = match.index + match[0].length;
    return isPlaceholder(token) ? [] : [[end - token.length, end]];
  });
}
