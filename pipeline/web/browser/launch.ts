import type { Browser } from 'playwright-core';
import { messageOf } from '../../corpus/errors.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import { DOCUMENT_LIMITS } from '../../corpus/run/units.ts';

/**
 * The browser has no network. All that it loads is handed to it by `Tab`, and whatever would go round that
 * (WebSockets, service workers, prefetch, its own updates) is sent to a proxy whose name cannot resolve.
 */
const SEALED = [
  '--proxy-server=http://sealed.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  // WebRTC and QUIC would send UDP past a proxy. The full and the headless build each read one of these two.
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--no-pings',
];

export async function launchBrowser(executablePath: string, notice: Notify): Promise<Browser> {
  const { chromium } = await import('playwright-core');
  const launch = (chromiumSandbox: boolean): Promise<Browser> =>
    chromium.launch({
      executablePath,
      chromiumSandbox,
      args: [
        ...SEALED,
        '--blink-settings=imagesEnabled=false',
        `--js-flags=--max-old-space-size=${DOCUMENT_LIMITS.heapMiB}`,
      ],
      // Playwright's handlers would end the user's process.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  try {
    return await launch(true).catch(async (error) => {
      if (!/sandbox/i.test(messageOf(error))) throw error;
      const browser = await launch(false);
      notice(
        'no-sandbox',
        "Chromium's sandbox does not work as root or in some containers, so pages are rendered without it.",
      );
      return browser;
    });
  } catch (error) {
    const message = `${executablePath} did not start. Is it Chromium or Chrome? Name another with --browser PATH.`;
    throw new Error(message, { cause: error });
  }
}
