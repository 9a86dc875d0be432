declare module "virtual:samples" {
  export interface Sample {
    name: string;
    title: string;
    description: string;
    /** The capture and its secrets, relative to the page. */
    files: string[];
    psk: string | null;
  }
  const samples: Sample[];
  export default samples;
}
