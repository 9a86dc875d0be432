interface Props<Sample> {
  samples: Sample[];
  disabled: boolean;
  onOpen: (sample: Sample) => void;
}

export function SampleGallery<Sample extends { name: string; title: string; description: string }>({
  samples,
  disabled,
  onOpen,
}: Props<Sample>) {
  return (
    <section aria-label="Samples">
      <h3>Or open a sample</h3>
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
    </section>
  );
}
