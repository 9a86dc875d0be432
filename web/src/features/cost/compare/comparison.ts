// What is being compared, a stored format: {"format": 1, "configurations": [...], "workload": {...}}.
import type { Configuration } from "../../../core";
import { Store } from "../../../ui/store";
import { isObject, Stored, textsIn, type Shelf } from "../../../ui/stored";
import type { WorkloadTexts } from "./workload";

export const MOST_CONFIGURATIONS = 6;

export interface Compared {
  /** As they were picked. A field that does not go with the rest is kept, and so comes back when it does. */
  configurations: Configuration[];
  workload: WorkloadTexts;
}

const MODERN: Configuration = {
  protocol: "TLS 1.3",
  key_exchange: "X25519",
  certificate: "ECDSA P-256",
  cipher: "AES-128-GCM",
  resumption: "None",
  client_certificate: "None",
  compression: "None",
};

export const OPENING: Compared = {
  configurations: [
    MODERN,
    { ...MODERN, key_exchange: "X25519MLKEM768", cipher: "AES-256-GCM" },
    { ...MODERN, protocol: "TLS 1.2", certificate: "RSA 2048", compression: "DEFLATE" },
    { ...MODERN, protocol: "HTTPCrypt" },
  ],
  workload: { payload: "10 kB", requests: "1", round_trip_ms: "40", megabits: "100", compressed_percent: "30" },
};

export class Comparison extends Store<Compared> {
  readonly #stored: Stored;

  constructor(shelf?: () => Shelf) {
    const stored = new Stored("handshake-lab.comparison", 1, shelf);
    const { workload } = stored.read();
    const kept = stored.list("configurations", isObject).map((one) => textsIn(one, MODERN));
    super({
      configurations: kept.length > 0 ? kept.slice(0, MOST_CONFIGURATIONS) : OPENING.configurations,
      workload: textsIn(workload, OPENING.workload),
    });
    this.#stored = stored;
  }

  change(change: Partial<Compared>): void {
    this.update(change);
    this.#stored.write(this.state);
  }

  pick(index: number, key: keyof Configuration, value: string): void {
    this.change({
      configurations: this.state.configurations.map((one, at) => (at === index ? { ...one, [key]: value } : one)),
    });
  }

  /** Puts a copy beside it. */
  copy(index: number): void {
    this.change({
      configurations: this.state.configurations.flatMap((one, at) => (at === index ? [one, one] : [one])),
    });
  }

  remove(index: number): void {
    this.change({ configurations: this.state.configurations.toSpliced(index, 1) });
  }
}
