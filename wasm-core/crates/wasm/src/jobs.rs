//! Lays a batch of jobs out in memory, so that the host can read them without a copy.

use lab::Offload;

#[derive(Default)]
pub struct Batch {
    /// Each job's nonce and associated data, which exist nowhere else.
    parameters: Vec<Vec<u8>>,
    answers: Vec<Option<Vec<u8>>>,
}

impl Batch {
    pub fn list(&mut self, work: &mut dyn Offload) -> Vec<usize> {
        let mut table = Vec::new();
        self.parameters.clear();
        work.jobs(&mut |job| {
            let parameters = [&job.nonce[..], &job.aad].concat();
            let [key, nonce, aad, sealed] = [job.key, &parameters, &parameters[job.nonce.len()..], job.sealed]
                .map(|bytes| bytes.as_ptr().expose_provenance());
            table.extend([key, job.key.len(), nonce, aad, job.aad.len(), sealed, job.sealed.len()]);
            self.parameters.push(parameters);
        });
        self.answers = vec![None; self.parameters.len()];
        table
    }

    pub fn answer(&mut self, job: usize, plaintext: Vec<u8>) {
        if let Some(answer) = self.answers.get_mut(job) {
            *answer = Some(plaintext);
        }
    }

    pub fn take_answers(&mut self) -> Vec<Option<Vec<u8>>> {
        std::mem::take(&mut self.answers)
    }
}
