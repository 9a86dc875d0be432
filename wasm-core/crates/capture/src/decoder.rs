//! The pipeline from file bytes to events.

use crate::container::{Container, Item};
use crate::datagrams::DatagramFlows;
use crate::excerpt::Copier;
use crate::packet::{Dissector, Transport};
use crate::tcp::Reassembler;
use crate::{CaptureError, Events, Format, Gunzip, Lookalike, SNIFF_LENGTH, sniff};

const INFLATED_SLICE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub frames: u64,
    pub quic_flows: u64,
    pub dtls_flows: u64,
    /// Flows that are not TCP, QUIC or DTLS, and TCP flows that carried nothing and so never opened.
    pub other_flows: u64,
    pub warnings: Vec<String>,
}

/// Reads one capture, gzipped or not. How the file is sliced never changes the events.
///
/// Only a file that is no capture at all is an error. Damage further in ends the reading and becomes a warning.
#[derive(Default)]
pub struct Decoder {
    /// The first bytes, until they settle the format.
    head: Vec<u8>,
    gunzip: Option<Gunzip>,
    container: Option<Container>,
    error: Option<CaptureError>,
    dissector: Dissector,
    tcp: Reassembler,
    datagrams: DatagramFlows,
    copier: Option<Copier>,
}

impl Decoder {
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn copying(copier: Copier) -> Self {
        Self { copier: Some(copier), ..Self::default() }
    }

    pub(crate) fn copier(&mut self) -> Option<&mut Copier> {
        self.copier.as_mut()
    }

    pub fn push(&mut self, bytes: &[u8], events: &mut dyn Events) -> Result<(), CaptureError> {
        if self.error.is_none() {
            self.error = self.push_file_bytes(bytes, events).err();
        }
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Delivers what is still held back and closes every flow.
    pub fn finish(&mut self, events: &mut dyn Events) -> Result<Summary, CaptureError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        let mut warnings = Vec::from_iter(self.gunzip.as_mut().and_then(Gunzip::finish));
        let Some(container) = &self.container else {
            return Err(match sniff(&self.head) {
                Ok(_) => GZIP_IN_GZIP,
                Err(_) if !warnings.is_empty() && self.head.len() < 4 => CaptureError::BadHeader(Format::Gzip),
                Err(error) => error,
            });
        };
        container.finish(&mut warnings)?;
        self.tcp.finish(events);
        warnings.extend(self.dissector.warnings());
        warnings.extend(self.tcp.warnings());
        Ok(Summary {
            frames: container.frames(),
            quic_flows: self.datagrams.quic,
            dtls_flows: self.datagrams.dtls,
            other_flows: self.datagrams.other + self.tcp.unopened_flows(),
            warnings,
        })
    }

    fn push_file_bytes(&mut self, bytes: &[u8], events: &mut dyn Events) -> Result<(), CaptureError> {
        let Some(gunzip) = &mut self.gunzip else {
            return self.push_inflated(bytes, events);
        };
        gunzip.feed(bytes);
        while let Some(gunzip) = &mut self.gunzip
            && let inflated = gunzip.drain(INFLATED_SLICE_BYTES)
            && !inflated.is_empty()
        {
            self.push_inflated(&inflated, events)?;
        }
        Ok(())
    }

    fn push_inflated(&mut self, bytes: &[u8], events: &mut dyn Events) -> Result<(), CaptureError> {
        let Some(container) = &mut self.container else {
            return self.recognise(bytes, events);
        };
        container.push(bytes, &mut |item| match item {
            Item::Secrets(text, source) => events.secrets(text, source),
            Item::Frame(frame) => self.dissector.dissect(&frame, &mut |transport| match transport {
                Transport::Tcp(segment) => {
                    let flow = self.tcp.accept(&segment, events);
                    if let Some(copier) = self.copier.as_mut().filter(|copier| Some(copier.flow) == flow) {
                        copier.copy(&frame, &segment);
                    }
                }
                Transport::Other(datagram) => self.datagrams.count(&datagram),
            }),
        })
    }

    fn recognise(&mut self, bytes: &[u8], events: &mut dyn Events) -> Result<(), CaptureError> {
        let (start, rest) = bytes.split_at(bytes.len().min(SNIFF_LENGTH - self.head.len()));
        self.head.extend_from_slice(start);
        let format = match sniff(&self.head) {
            Err(_) if self.head.len() < SNIFF_LENGTH => return Ok(()),
            outcome => outcome?,
        };
        let head = std::mem::take(&mut self.head);
        match format {
            Format::Pcap => self.container = Some(Container::pcap()),
            Format::PcapNg => self.container = Some(Container::pcapng()),
            Format::Gzip if self.gunzip.is_some() => return Err(GZIP_IN_GZIP),
            Format::Gzip => {
                self.gunzip = Some(Gunzip::new());
                return [&head, rest].into_iter().try_for_each(|part| self.push_file_bytes(part, events));
            }
        }
        [&head, rest].into_iter().try_for_each(|part| self.push_inflated(part, events))
    }
}

const GZIP_IN_GZIP: CaptureError = CaptureError::NotACapture(Lookalike::Packed("twice-gzipped"));
