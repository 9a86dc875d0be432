import caseStudy from "../../../../../protocols/models/case-study.qopml?raw";
import sensors from "../../../../../protocols/models/sensors.qopml?raw";
import type { ModelFile } from "../../../core";

export const CASE_STUDY: ModelFile = { name: "case-study.qopml", text: caseStudy };

export const EXAMPLES: Record<string, ModelFile> = {
  "The paper's case study": CASE_STUDY,
  "Sensors on a battery": { name: "sensors.qopml", text: sensors },
};
