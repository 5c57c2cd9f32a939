import { once } from 'node:events';
import { request } from 'node:http';
import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { authorityOf, type Endpoint, endpointOf } from '../urls.ts';
import { basicAuthorization } from './secrets.ts';

export interface ProxyServer extends Endpoint {
  protocol: 'http' | 'https' | 'socks';
  username: string;
  password: string;
}

const SOCKS_PORT = 1080;

export function parseProxy(proxy: string): ProxyServer {
  const url = new URL(proxy);
  const login = { username: percentDecode(url.username), password: percentDecode(url.password) };
  if (url.protocol.startsWith('socks')) {
    return { ...endpointOf(url), port: Number(url.port || SOCKS_PORT), protocol: 'socks', ...login };
  }
  return { ...endpointOf(url), protocol: url.protocol === 'https:' ? 'https' : 'http', ...login };
}

export function proxyHeaders({ username, password }: ProxyServer): Record<string, string> {
  return username || password ? { 'Proxy-Authorization': basicAuthorization(username, password) } : {};
}

/** Turns a connection to the proxy into one to `target`. */
export async function tunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  if (proxy.protocol === 'socks') {
    const { SocksClient } = await import('socks');
    const { host, port, username: userId, password } = proxy;
    await SocksClient.createConnection({
      command: 'connect',
      destination: target,
      existing_socket: socket,
      proxy: { type: 5, host, port, userId, password },
    });
    return;
  }
  const path = authorityOf(target);
  const headers = { Host: path, ...proxyHeaders(proxy) };
  const connect = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , early] = await once(connect, 'connect');
  if (statusCode < 200 || statusCode > 299) throw new Error(`it answered ${statusCode} to CONNECT`);
  if (early.length > 0) socket.unshift(early);
}
