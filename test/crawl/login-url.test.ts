import { expect, test } from 'vitest';
import { looksLikeLoginUrl } from '../../pipeline/crawl/login-urls.ts';

const onSite = (address) => new URL(address, 'https://example.org').href;

test.each([
  '/login',
  '/users/sign_in/',
  '/Account/LogOn.aspx',
  '/login.jsp;jsessionid=1',
  '/wp-login.php?redirect_to=%2F',
  '/signin/v2/identifier',
  '/docs/login?next=/docs/tides',
  '/sessions/new',
  '/oauth2/v2.0/authorize',
  '/realms/staff/protocol/openid-connect/auth',
  '/start?SAMLRequest=abc',
  '/start?client_id=1&response_type=code',
  '/doku.php?id=tides&do=login',
  '/index.php?title=Special%3AUserLogin&returnto=Tides',
  'https://sso.example.org/',
])('%s is a login page', (address) => expect(looksLikeLoginUrl(onSite(address))).toBe(true));

test.each([
  '/',
  '/docs/login',
  '/blog/2024/sign-in',
  '/login/troubleshooting',
  '/how-to-login',
  '/logins',
  '/design-in',
  '/authors',
  '/search?q=login',
  '/tides?next=2',
  '/report?client_id=7',
  'https://login.example/',
  'https://authors.example.org/',
])('%s is not', (address) => expect(looksLikeLoginUrl(onSite(address))).toBe(false));

test('nor is what is no URL', () => expect(looksLikeLoginUrl('login')).toBe(false));
