// TLS that begins in the middle of a TCP connection: after STARTTLS, or through a proxy.
import type { Front } from "../front.ts";
import { curlThrough, sClient } from "../programs.ts";
import type { Scenario } from "../scenario.ts";
import { does, hex, RESPONSE } from "../script.ts";
import { pair, tls12, TLS13 } from "./common.ts";

interface Upgrade extends Front {
  /** As `s_client -starttls` names it. */
  protocol: string;
  label: string;
  /** What is said once TLS is up. */
  question: string;
  answer: string;
}

const XMPP_STREAM =
  "<?xml version='1.0'?><stream:stream xmlns='jabber:client' xmlns:stream='http://etherx.jabber.org/streams' " +
  "from='lab.example' id='1' version='1.0'>";
const XMPP_TLS = "xmlns='urn:ietf:params:xml:ns:xmpp-tls'";
/** Protocol 10, a version, a connection id, a scramble in two parts, and capabilities that include SSL. */
const MYSQL_GREETING =
  "\x0a8.0.0\0\x01\0\0\0abcdefgh\0\xff\xff\x21\x02\0\xff\x01\x15" +
  "\0".repeat(10) +
  "ijklmnopqrst\0mysql_native_password\0";

const UPGRADES: Upgrade[] = [
  {
    protocol: "smtp",
    label: "SMTP",
    port: 25,
    turns: [
      { say: "220 lab.example ESMTP\r\n" },
      { after: /EHLO .*\r\n/, say: "250-lab.example\r\n250 STARTTLS\r\n" },
      { after: /STARTTLS\r\n/, say: "220 Ready to start TLS\r\n" },
    ],
    question: "QUIT\r\n",
    answer: "221 Bye\r\n",
  },
  {
    protocol: "imap",
    label: "IMAP",
    port: 143,
    turns: [
      { say: "* OK lab.example ready\r\n" },
      { after: /CAPABILITY\r\n/, say: "* CAPABILITY IMAP4rev1 STARTTLS\r\n. OK done\r\n" },
      { after: /STARTTLS\r\n/, say: ". OK Begin TLS now\r\n" },
    ],
    question: "a LOGOUT\r\n",
    answer: "* BYE\r\na OK done\r\n",
  },
  {
    protocol: "pop3",
    label: "POP3",
    port: 110,
    turns: [{ say: "+OK lab.example ready\r\n" }, { after: /STLS\r\n/, say: "+OK Begin TLS now\r\n" }],
    question: "QUIT\r\n",
    answer: "+OK Bye\r\n",
  },
  {
    protocol: "ftp",
    label: "FTP",
    port: 21,
    turns: [{ say: "220 lab.example ready\r\n" }, { after: /AUTH TLS\r\n/, say: "234 Proceed\r\n" }],
    question: "QUIT\r\n",
    answer: "221 Bye\r\n",
  },
  {
    protocol: "xmpp",
    label: "XMPP",
    port: 5222,
    turns: [
      {
        after: /<stream:stream[^>]*>/,
        say: `${XMPP_STREAM}<stream:features><starttls ${XMPP_TLS}/></stream:features>`,
      },
      { after: /<starttls[^>]*>/, say: `<proceed ${XMPP_TLS}/>` },
    ],
    question: XMPP_STREAM.replace("from='lab.example' id='1'", "to='lab.example'"),
    answer: `${XMPP_STREAM}</stream:stream>`,
  },
  {
    protocol: "ldap",
    label: "LDAP",
    port: 389,
    turns: [{ after: /1\.3\.6\.1\.4\.1\.1466\.20037/, say: "\x30\x0c\x02\x01\x01\x78\x07\x0a\x01\0\x04\0\x04\0" }],
    // An anonymous bind, and its success.
    question: "\x30\x0c\x02\x01\x02\x60\x07\x02\x01\x03\x04\0\x80\0",
    answer: "\x30\x0c\x02\x01\x02\x61\x07\x0a\x01\0\x04\0\x04\0",
  },
  {
    protocol: "postgres",
    label: "PostgreSQL",
    port: 5432,
    turns: [{ after: /^.{8}/s, say: "S" }],
    // A startup message, and AuthenticationOk.
    question: "\0\0\0\x16\0\x03\0\0user\0student\0\0",
    answer: "R\0\0\0\x08\0\0\0\0",
  },
  {
    protocol: "mysql",
    label: "MySQL",
    port: 3306,
    turns: [
      { say: `${String.fromCharCode(MYSQL_GREETING.length)}\0\0\0${MYSQL_GREETING}` },
      { after: /^.{36}/s, say: "" },
    ],
    // A login without a password, and OK.
    question: `\x29\0\0\x02\0\x8a\0\0\0\0\0\x01\x21${"\0".repeat(23)}student\0\0`,
    answer: "\x07\0\0\x03\0\0\0\x02\0\0\0",
  },
];

const startTls = UPGRADES.map(({ protocol, label, question, answer, ...front }, index): Scenario => ({
  name: `openssl/starttls-${protocol}`,
  title: `${label} upgraded to TLS`,
  description: `The connection starts as plain ${label}, and turns into TLS when the client asks for it.`,
  sample: protocol === "smtp",
  front,
  client: sClient((relay) => ["-connect", relay, "-starttls", protocol, "-name", "lab.example"], question),
  server: pair(index % 2 === 0 ? TLS13 : tls12()).server,
  scripts: [does("server", "handshake", `read:${question.length}`, `send:${hex(answer)}`, "close", "await-close")],
}));

const throughProxy = {
  server: pair(TLS13).server,
  scripts: [does("server", "handshake", "read-request", `send:${hex(RESPONSE)}`, "await-close", "close")],
};

export const upgradeScenarios: Scenario[] = [
  ...startTls,
  {
    name: "curl/http-connect",
    title: "TLS through an HTTP proxy",
    description: "The client asks the proxy for a tunnel with CONNECT, and runs TLS inside it.",
    ...throughProxy,
    client: curlThrough("http"),
    front: { port: 3128, turns: [{ after: /\r\n\r\n/, say: "HTTP/1.1 200 Connection established\r\n\r\n" }] },
  },
  {
    name: "curl/socks5",
    title: "TLS through a SOCKS5 proxy",
    description: "Two short binary exchanges open the tunnel, and TLS follows.",
    ...throughProxy,
    client: curlThrough("socks5h"),
    front: {
      port: 1080,
      turns: [
        { after: /^.{3,}/s, say: "\x05\0" },
        { after: /lab\.example../s, say: "\x05\0\0\x01\xc0\0\x02\x02\xc3\x50" },
      ],
    },
  },
];
