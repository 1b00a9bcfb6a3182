//! Which of the driver's functions must not run in the middle of a copy.

use gpushim_sys::EntryPoint;

/// What a function does to streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing that a copy could notice.
    Bystander,
    /// It queues work on the stream that it is given, or else on the default one. Beginning a capture counts.
    Queues,
    /// It ends the context that it is given, or the primary one of the device.
    EndsContext,
    /// It queues work on streams that it does not name, or ends a part of a context.
    Everywhere,
}

/// These take a stream, but only ask about it or adjust it.
const INQUIRIES: &[&str] = &[
    "cuStreamCopyAttributes",
    "cuStreamEndCapture",
    "cuStreamGet",
    "cuStreamIsCapturing",
    "cuStreamQuery",
    "cuStreamSetAttribute",
    "cuStreamSynchronize",
    "cuStreamUpdateCaptureDependencies",
];

/// These use a stream, though their oldest forms have no parameter for one.
const ON_THE_DEFAULT_STREAM: &[&str] =
    &["cuGLMapBufferObject", "cuGLUnmapBufferObject", "cuLaunch", "cuMemcpy", "cuMemset"];

const ENDINGS: &[&str] =
    &["cuCtxDestroy", "cuCtxDetach", "cuDevicePrimaryCtxRelease", "cuDevicePrimaryCtxReset"];

const EVERYWHERE: &[&str] = &[
    "cuCtxRecordEvent",
    "cuCtxWaitEvent",
    "cuEGLStreamConsumerAcquireFrame",
    "cuEGLStreamConsumerReleaseFrame",
    "cuEGLStreamProducerPresentFrame",
    "cuEGLStreamProducerReturnFrame",
    "cuGreenCtxDestroy",
    "cuGreenCtxRecordEvent",
    "cuGreenCtxWaitEvent",
    "cuLaunchCooperativeKernelMultiDevice",
];

impl Role {
    /// `takes_stream` tells whether a parameter is a stream, or a launch's configuration.
    pub fn of(entry: &EntryPoint, takes_stream: bool) -> Self {
        let is_among =
            |starts: &[&str]| starts.iter().any(|start| entry.name.to_bytes().starts_with(start.as_bytes()));
        match () {
            _ if is_among(ENDINGS) => Self::EndsContext,
            _ if is_among(EVERYWHERE) => Self::Everywhere,
            _ if is_among(INQUIRIES) => Self::Bystander,
            _ if takes_stream || is_among(ON_THE_DEFAULT_STREAM) => Self::Queues,
            _ => Self::Bystander,
        }
    }
}
