//! Texts to vectors: tokenise, sort, batch, and run the layers.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tokenizers::{EncodeOptions, Override, Tokenizer, TruncationParams};

use crate::layer::{Layer, Norm, Scratch};
use crate::pooling::Pooling;
use crate::settings::{Config, TOKENIZER_FILE, WEIGHTS_FILE};
use crate::weights::{Tensor, Weights};
use crate::{EncoderError, Vectors};

/// Enough tokens to pay for fetching a layer's weights, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 192;
/// No token is this long, so text past this many bytes per position would be cut off anyway.
const MAX_TOKEN_BYTES: usize = 64;

/// A sentence encoder. Each text's result is the same whatever it is encoded with.
pub struct Encoder {
    config: Config,
    tokenizer: Tokenizer,
    tokenizer_file: PathBuf,
    file: Weights,
    words: Tensor,
    /// For each position, what is added to its word's vector.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    pooling: Pooling,
}

/// What the encoder makes of one text. The marks for its start and end are left out.
#[derive(Debug, Clone)]
pub struct Encoded {
    /// The tokens' numbers in the model's vocabulary.
    pub tokens: Vec<u32>,
    /// The tokens halfway through the layers, where they still stand for single words.
    pub middle: Vectors,
    /// The tokens after the last layer.
    pub last: Vectors,
    /// The whole text, as a vector of length 1.
    pub sentence: Vec<f32>,
}

/// One text's rows in a batch, with the marks for its start and end.
struct States<'a> {
    tokens: &'a [u32],
    middle: &'a [f32],
    last: &'a [f32],
}

impl Encoder {
    /// Reads a model from a folder that holds its [`needed_files`](crate::needed_files).
    pub fn open(folder: &Path) -> Result<Self, EncoderError> {
        let config = Config::read(folder)?;
        let file = Weights::open(&folder.join(WEIGHTS_FILE))?;
        let tokenizer_file = folder.join(TOKENIZER_FILE);
        let read_tokenizer = || {
            let path = &tokenizer_file;
            let json = std::fs::read(path).map_err(|it| EncoderError::open(path, it))?;
            tokenizers::from_bytes(json).map_err(|it| EncoderError::damaged(path, it))
        };
        let read_layers = || {
            let read = |number| Layer::read(&file, &config, number);
            (0..config.num_hidden_layers)
                .map(read)
                .collect::<Result<_, _>>()
        };
        let (tokenizer, layers) = rayon::join(read_tokenizer, read_layers);

        let width = config.hidden_size;
        let name = |table| format!("embeddings.{table}_embeddings.weight");
        let table = |table, rows| file.read(&name(table), &[rows, width]);
        let mut positions = table("position", config.max_position_embeddings)?;
        positions.drain(..config.first_position() * width);
        let types = table("token_type", config.type_vocab_size)?;
        for (value, first_type) in positions.iter_mut().zip(types[..width].iter().cycle()) {
            *value += first_type;
        }
        Ok(Self {
            tokenizer: tokenizer?,
            layers: layers?,
            words: file.find(&name("word"), &[config.vocab_size, width])?,
            norm: Norm::read(&file, &config, "embeddings")?,
            pooling: Pooling::read(folder, width)?,
            tokenizer_file,
            positions,
            file,
            config,
        })
    }

    /// The most tokens that are read of a text. The rest is left out.
    pub fn max_tokens(&self) -> usize {
        self.config.max_tokens()
    }

    /// A vector of length 1 for each text, so that [`dot`](crate::dot) gives their cosines.
    pub fn sentence_vectors(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EncoderError> {
        self.run(texts, |states| self.pooling.apply(states.last))
    }

    /// Each text's vector and those of its tokens. That is about 100 kB a sentence.
    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Encoded>, EncoderError> {
        let width = self.config.hidden_size;
        self.run(texts, |states| {
            let end = states.tokens.len().saturating_sub(1);
            let start = end.min(1);
            let inner = |rows: &[f32]| Vectors::new(&rows[start * width..end * width], width);
            Encoded {
                tokens: states.tokens[start..end].to_vec(),
                middle: inner(states.middle),
                last: inner(states.last),
                sentence: self.pooling.apply(states.last),
            }
        })
    }

    fn run<T: Send>(
        &self,
        texts: &[&str],
        keep: impl Fn(States) -> T + Sync,
    ) -> Result<Vec<T>, EncoderError> {
        let tokenise = |(at, text): (usize, &&str)| Ok((at, self.tokenise(text)?));
        let mut texts: Vec<_> =
            (texts.par_iter().enumerate().map(tokenise)).collect::<Result<_, _>>()?;
        // Texts lie end to end without padding. The longest go first, so that the threads end together.
        texts.sort_by_key(|(_, tokens)| Reverse(tokens.len()));
        let mut filled = 0;
        let fits = |last: &(usize, Vec<u32>), next: &(usize, Vec<u32>)| {
            filled += last.1.len();
            let fits = filled + next.1.len() <= BATCH_TOKENS;
            filled *= usize::from(fits);
            fits
        };
        let batches: Vec<_> = texts.chunk_by(fits).collect();
        let run_batch = |scratch: &mut Scratch, batch| {
            postedit_work::checkpoint();
            self.run_batch(batch, scratch, &keep)
        };
        let results: Vec<_> = (batches
            .into_par_iter()
            .map_init(Scratch::default, run_batch))
        .collect::<Result<_, _>>()?;
        let mut results: Vec<_> = results.into_iter().flatten().collect();
        results.sort_by_key(|(at, _)| *at);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    fn tokenise(&self, text: &str) -> Result<Vec<u32>, EncoderError> {
        let mut options = EncodeOptions::default();
        // A user's `<s>` is text.
        options.encode_special_tokens = true;
        options.padding = Override::Off;
        options.truncation = TruncationParams::new(self.max_tokens()).into();
        let text = &text[..text.floor_char_boundary(self.max_tokens() * MAX_TOKEN_BYTES)];
        let damaged =
            |cause: &dyn std::fmt::Display| EncoderError::damaged(&self.tokenizer_file, cause);
        let encodings =
            (self.tokenizer.encode(text, &options).wait()).map_err(|it| damaged(&it))?;
        let tokens: Vec<_> = encodings.iter().flat_map(|it| it.ids()).copied().collect();
        let is_unknown = |&token: &u32| token as usize >= self.config.vocab_size;
        if tokens.is_empty() || tokens.iter().any(is_unknown) {
            return Err(damaged(&"it belongs to another model"));
        }
        Ok(tokens)
    }

    fn run_batch<T>(
        &self,
        batch: &[(usize, Vec<u32>)],
        scratch: &mut Scratch,
        keep: &impl Fn(States) -> T,
    ) -> Result<Vec<(usize, T)>, EncoderError> {
        let width = self.config.hidden_size;
        let lengths: Vec<_> = batch.iter().map(|(_, tokens)| tokens.len()).collect();
        let mut states = Vec::with_capacity(lengths.iter().sum::<usize>() * width);
        for (_, tokens) in batch {
            let start = states.len();
            states.resize(start + tokens.len() * width, 0.0);
            for (&token, row) in tokens.iter().zip(states[start..].chunks_exact_mut(width)) {
                self.file.read_row(&self.words, token as usize, row)?;
            }
            self.norm
                .add_and_apply(&mut states[start..], &self.positions);
        }
        let (early, late) = self.layers.split_at(self.layers.len() / 2);
        early
            .iter()
            .for_each(|it| it.apply(&mut states, &lengths, scratch));
        let middle = states.clone();
        late.iter()
            .for_each(|it| it.apply(&mut states, &lengths, scratch));

        let mut start = 0;
        let results = batch.iter().map(|(at, tokens)| {
            let rows = start..start + tokens.len() * width;
            start = rows.end;
            let (middle, last) = (&middle[rows.clone()], &states[rows]);
            let states = States {
                tokens,
                middle,
                last,
            };
            (*at, keep(states))
        });
        Ok(results.collect())
    }
}
