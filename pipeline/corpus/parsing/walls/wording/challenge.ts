import { anyOf, oneOf } from './patterns.ts';

const ARE_YOU_HUMAN = [
  "(?:verify(?:ing)?|confirm|prove|mak(?:e|ing) sure|check(?:ing)?) (?:that |if )?you(?:'re| are) (?:an? )?(?:human|real person|not an? (?:ro)?bot)",
  'are you (?:a )?(?:human|robot|bot)\\b',
  'checking (?:your browser|if the site connection is secure)|verifying your (?:browser|connection)',
  'bestätigen sie,? dass sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|sind sie ein (?:mensch|roboter)|ihr browser wird (?:über|ge)prüft',
  "(?:vérifi|confirm|prouv)\\S+ que vous (?:êtes (?:un )?humain|n'êtes pas un (?:ro)?bot)|vérification de votre navigateur|êtes-vous un (?:robot|humain)",
  '(?:verifi|confirm|comprob|comprue|demuestr)\\S+ que (?:usted )?(?:(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es) un (?:ro)?bot)|comprobando (?:tu|su) navegador',
  '(?:verifi|confirm|prov)\\S+ (?:que|se) (?:você )?(?:é (?:um )?humano|não é um robô)',
  '(?:verifica|conferma|dimostra) (?:di essere (?:un essere )?umano|che (?:sei umano|non sei un robot)|di non essere un robot)',
  '(?:bevestig|verifieer|controleer) dat (?:u|je) (?:een mens|geen robot) bent',
  'potwierdź,? że (?:jesteś człowiekiem|nie jesteś robotem)',
  'подтвердите,? что (?:вы (?:человек|не робот)|запросы отправляли вы)|вы не робот|проверка (?:вашего )?браузера',
  '(?:insan olduğunuzu|robot olmadığınızı) doğrulayın',
  '请?(?:验证|确认|证明)[您你](?:是否)?(?:是真人|是人类|不是机器人)|請?(?:驗證|確認)[您你](?:是否)?(?:是人類|是真人|不是機器人)|请完成(?:安全|人机)验证',
  '(?:あなたが)?(?:人間である|ロボットで[はも]?ない)ことを(?:確認|証明)(?:します|して(?:ください|います))?',
  '(?:사람인지|로봇이 아님을) 확인(?:하십시오|하는 중)?',
  'تحقق من أنك (?:إنسان|لست روبوت)',
];

/** What a challenge says to its visitor. */
export const CHALLENGE = anyOf(
  ...ARE_YOU_HUMAN,
  'enable javascript and cookies to continue|enable js and disable any ad ?blocker',
  '(?:detected|noticed) unusual (?:traffic|activity) from your|made us think (?:that )?you (?:were|are) a (?:ro)?bot',
  'complete the (?:security check|captcha|challenge)(?: below)? to (?:access|continue|proceed)',
  'needs to review the security of your connection|security service to protect (?:itself|against)',
);

/** A title that only a challenge has. */
export const CHALLENGE_HEADLINE = oneOf(
  `(?:please |bitte |veuillez |por favor,? |пожалуйста,? )?(?:${ARE_YOU_HUMAN.join('|')})(?: (?:before|to) .{1,80})?`,
  '(?:human|bot|robot|browser) (?:verification|check)|robot or human|pardon our interruption|人机验证',
);

/** A title that a challenge may have, and so may a harmless page. */
export const HOLDING_HEADLINE = oneOf(
  'just a (?:moment|second)|one moment,? please|please wait|one more step|attention required|security (?:check|verification)',
  'access denied|access to this page has been denied|verification required|client challenge',
  'einen moment(?: bitte)?|nur einen moment|sicherheits(?:über)?prüfung|un instant|un momento|um momento|even geduld|cierpliwości',
  'один момент|bir dakika|请稍候|請稍候|安全验证|しばらくお待ちください|잠시만 기다리십시오',
);

/** Words of the lines that go with a challenge. */
export const CHALLENGE_TOPIC =
  /javascript|browser|captcha|\b(?:ro)?bots?\b|automat|verif|securit|redirect|ray id|incident id|ip address|ddos|few seconds/;
