import { type ClientRequest, STATUS_CODES } from 'node:http';
import type { Agents } from 'got';
import type { Failure } from '../corpus/records/reasons.ts';

const PROXY_AUTHENTICATION_REQUIRED = 407;

export async function proxyAgents(proxy: string): Promise<Agents> {
  const [{ HttpProxyAgent }, { HttpsProxyAgent }] = await Promise.all([
    import('http-proxy-agent'),
    import('https-proxy-agent'),
  ]);
  return { http: new HttpProxyAgent(proxy), https: new HttpsProxyAgent(proxy) };
}

/** The detail is stored and `--proxy` is a secret, so it holds no part of the proxy's URL. */
function refusal(what: string, status: number, error?: string): Failure {
  const answer = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const advice = status === PROXY_AUTHENTICATION_REQUIRED ? '; check the user and password in --proxy' : '';
  return {
    reason: 'network-error',
    detail: `the proxy refused ${what}: ${answer}${error ? `, ${error}` : ''}${advice}`,
  };
}

/** The `error` parameter of a Proxy-Status header (RFC 9209). A quoted string may hold anything, so it is left out. */
function proxyError(header = ''): string | undefined {
  return /;\s*error=([\w.*-]{1,60})/.exec(header.replace(/"(?:[^"\\]|\\.)*"/g, 'unknown'))?.[1];
}

/** The agent passes any answer to CONNECT but a 200 on as the site's. This reports a refusal before it can. */
export function watchTunnel(request: ClientRequest, onRefusal: (failure: Failure) => void): void {
  request.once('proxyConnect', (answer: { statusCode: number }) => {
    // Any 2xx opens the tunnel (RFC 9110, 9.3.6). The agent reads the status after this event.
    if (answer.statusCode >= 200 && answer.statusCode < 300) answer.statusCode = 200;
    else onRefusal(refusal('CONNECT', answer.statusCode));
  });
}

/**
 * The failure, if a response is a proxy's own and so says nothing of the site. Over HTTPS a Proxy-Status header comes
 * from the site's own servers. Over plain HTTP it may come from a proxy that the user never named.
 */
export function proxyRefusal(url: URL, status: number, proxyStatus: string | undefined): Failure | null {
  const error = url.protocol === 'http:' ? proxyError(proxyStatus) : undefined;
  return error || status === PROXY_AUTHENTICATION_REQUIRED ? refusal('the request', status, error) : null;
}
