interface Described {
  name: string;
  title: string;
  description: string;
}

interface Props<Sample> {
  samples: Sample[];
  disabled: boolean;
  onOpen: (sample: Sample) => void;
}

export function SampleList<Sample extends Described>({ samples, disabled, onOpen }: Props<Sample>) {
  return (
    <ul className="gallery">
      {samples.map((sample) => (
        <li key={sample.name}>
          <button disabled={disabled} onClick={() => onOpen(sample)}>
            <b>{sample.title}</b>
            <span className="soft">{sample.description}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

export function SampleGallery<Sample extends Described>(props: Props<Sample>) {
  return (
    <section aria-label="Samples">
      <h3>Or open a sample</h3>
      <SampleList {...props} />
    </section>
  );
}
