import { anyOf, oneOf } from './patterns.ts';

/** What a notice asks consent for. */
export const COOKIES = anyOf(
  'cookie|tracking|personal data|your consent|einwilligung|personenbezogene|traceurs|données personnelles',
  'datos personales|dados pessoais|dati personali|ciasteczk|куки|çerez|クッキー|쿠키|ملفات تعريف الارتباط',
);

/** Words of the other lines of a notice. */
export const CONSENT_TOPIC = anyOf(
  COOKIES.source,
  'consent|privac|partner|advert|\\bads\\b|personali[sz]|accept|agree|reject|settings|preferences|choice|your data',
  'datenschutz|werbung|zustimm|widerruf|confidentialité|publici|partenaires|pubblicit|toestemming|zgod|соглас|同意|동의',
);

/** The label of the button that gives consent. */
export const ACCEPT = oneOf(
  '(?:yes,? |ok,? )?(?:i )?(?:accept|agree|allow|consent)(?: to)?(?: all)?(?: cookies)?(?: (?:and|&) \\S+(?: \\S+)?)?',
  '(?:alle[ns]? )?(?:cookies )?(?:akzeptieren|zustimmen|annehmen|erlauben|zulassen|einverstanden)(?: (?:und|&) \\S+)?|ich stimme zu',
  "(?:tout |j')?accepter?(?: tout| (?:tous )?les cookies)?(?: (?:et|&) \\S+)?",
  '(?:aceptar|acepto|aceitar|aceito|accetta|accetto)(?: (?:tod|tud|tutt)\\S+)?(?: (?:las |os |i )?cookies?)?(?: [ye] \\S+)?',
  '(?:alles? )?(?:cookies )?accepteren|(?:ja, ik ga )?akkoord|(?:za)?akceptuj[ę]?(?: wszystk\\S+)?|zgadzam się',
  'godkänn(?: alla)?|acceptera(?: alla)?|принять(?: вс[её])?|согласен|(?:tümünü )?kabul et',
  '(?:全部)?(?:接受|同意)(?:全部|所有|并继续)?|(?:すべて[にを]?)?(?:同意|許可)する|すべて同意|(?:모두 )?(?:동의|수락)|قبول(?: الكل)?',
);

/** The title of a page that is there only to ask for consent. */
export const CONSENT_HEADLINE = oneOf(
  'before you continue(?: to .{1,40})?|we (?:value|respect|care about) your privacy|(?:cookie )?consent(?: required)?|cookie ?wall',
  'bevor sie (?:zu .{1,40} weitergehen|fortfahren)|avant de continuer|avant d.accéder à .{1,40}',
  'antes de (?:continuar|ir a .{1,40})|prima di continuare(?: su .{1,40})?|voordat je verdergaat(?: naar .{1,40})?',
);

/** Says that there is no way on without an answer. "By continuing, you agree" is what a mere banner says. */
export const CONSENT_DEMAND = anyOf(
  '(?:accept|agree|consent|choose)[^.]{0,60} to (?:continue|proceed|(?:read|view|access|see) th)|before you (?:can )?continue',
  'to (?:continue|proceed|(?:read|view|access) th)[^.]{0,60}(?:accept|agree|consent)',
  'um (?:fortzufahren|weiterzulesen)|mit werbung (?:weiter)?lesen|pour (?:continuer|accéder au site)|para continuar|per continuare',
  'om verder te gaan|aby kontynuować|чтобы продолжить',
);

/** The title of a page whose very content is about cookies, which may have buttons too. */
export const POLICY = anyOf(
  '(?:cookies?|privacy) (?:policy|notice|statement|declaration)|(?:about|use of|how we use) cookies|^cookies$',
  'cookie-?richtlinie|datenschutzerklärung|politique (?:de|des|relative aux) (?:cookies|confidentialité)',
  'política de (?:cookies|privacidad)|informativa|cookiebeleid|polityka (?:cookies|prywatności)',
);
