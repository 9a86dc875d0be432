declare module "virtual:samples" {
  export interface Sample {
    name: string;
    title: string;
    description: string;
    /** The capture, its secrets and its root, relative to the page. */
    files: string[];
    psk: string | null;
  }
  const samples: Sample[];
  export default samples;
}

declare module "virtual:certificate-samples" {
  export interface CertificateSample {
    name: string;
    title: string;
    description: string;
    /** Relative to the page, as are `roots`. */
    files: string[];
    roots: string[];
    host: string;
    /** ISO 8601 in UTC, without a zone. */
    at: string;
  }
  const samples: CertificateSample[];
  export default samples;
}

declare module "virtual:scenario-samples" {
  export interface ScenarioSample {
    name: string;
    group: string;
    title: string;
    description: string;
    /** Relative to the page. */
    file: string;
  }
  const samples: ScenarioSample[];
  export default samples;
}
