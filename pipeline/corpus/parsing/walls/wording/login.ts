import { anyOf, oneOf } from './patterns.ts';

const LOG_IN = '(?:log|sign)[ -]?(?:in|on)';
const THIS_PAGE =
  '(?:view|see|read|access|open|use) (?:this|the (?:requested |full |rest of this )?(?:page|content|article|site|document))';

/** The title of a login page, or the label of its button. "Logging in" and "Login API" are those of a manual. */
export const LOGIN_LABEL = oneOf(
  `(?:please |user |member |customer |account |secure |admin )?${LOG_IN}(?: required| page| (?:to|with|using|or) .{1,50})?`,
  'authentication required|authorization required|members only|password (?:protected|required)|single sign[ -]on',
  '(?:bitte )?(?:anmelden|einloggen)(?: (?:bei|mit) .{1,50})?|anmeldung(?: erforderlich)?',
  'connexion(?: requise)?|(?:se connecter|connectez-vous)(?: (?:à|avec) .{1,50})?|identifiez-vous',
  'inicia?r? sesión(?: (?:en|con) .{1,50})?|inicio de sesión|acceder|entrar|iniciar sessão|fazer login|accedi',
  'inloggen|aanmelden|logga in|logg inn|log ind|zaloguj(?: się)?|logowanie|přihlášení|giriş(?: yap)?|oturum aç',
  'вход|войти|авторизация|увійти|用户登录|登录|登入|ログイン|サインイン|로그인|تسجيل الدخول',
);

/** A demand to log in for the page itself. One to log in for a comment or a download is not. */
export const LOGIN_DEMAND = anyOf(
  `(?:${LOG_IN}|(?:logged|signed)[ -]in|authenticate)(?: or [a-z ]{1,25}?)?(?: first)? (?:in order )?to (?:continue|proceed|${THIS_PAGE})`,
  `before continuing,? (?:please )?${LOG_IN}|${LOG_IN} (?:or sign up )?before continuing|^(?:please ${LOG_IN}|login required)[.!]?$`,
  `session (?:has )?(?:expired|timed out)[.,!]? (?:please )?${LOG_IN}`,
  'this (?:page|content|article|post|area) is (?:password[ -]protected|(?:only )?(?:available|visible) (?:only )?to (?:logged|signed)[ -]in|for members only)',
  'this (?:page|content) requires (?:a login|authentication|you to (?:log|sign) in)',
  '(?:melden sie sich an|melde dich an|(?:angemeldet|eingeloggt) sein|anmelden),? um (?:fortzufahren|diese[nr]? (?:seite|inhalt|artikel))',
  '(?:connectez-vous|vous connecter|être connecté\\S*) pour (?:continuer|(?:voir|lire|consulter|accéder à) ce)',
  'inici(?:a|e|ar) sesión para (?:continuar|(?:ver|leer|acceder a) est)',
  '(?:faça login|inicie sessão) para (?:continuar|(?:ver|ler|acessar) est)',
  "(?:accedi|effettuare (?:il login|l'accesso)) per (?:continuare|(?:vedere|visualizzare|leggere) quest)",
  '(?:log in|inloggen|ingelogd zijn) om (?:verder te gaan|door te gaan|deze pagina)|zaloguj się,? aby (?:kontynuować|zobaczyć tę)',
  '(?:войдите|авторизуйтесь)(?: в систему)?,? чтобы (?:продолжить|(?:просмотреть|увидеть) эту)|devam etmek için (?:lütfen )?giriş yap',
  '登录后(?:才能|即可|再)?(?:继续|访问)|请先登录[。！]?$|(?:続行|閲覧|表示)するには、?ログイン|로그인이 필요(?:합니다|한 페이지)',
);

/** Words of the hints and links around a login form. */
export const LOGIN_TOPIC = anyOf(
  '\\b(?:log|sign)(?:ged|ed)?[ -]?(?:in|on|up)\\b|password|user ?name|e-?mail|account|regist|remember|forgot|credentials',
  'passwort|kennwort|anmeld|benutzer|konto|mot de passe|connex|connect|compte|contraseña|sesión|cuenta|senha|wachtwoord',
  'hasło|пароль|логин|şifre|密码|密碼|登录|パスワード|ログイン|비밀번호|로그인',
);
