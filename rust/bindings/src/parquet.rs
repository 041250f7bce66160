//! Writes a table as Parquet. Polars could, but importing it adds about 8% to a scan of 600 tokenizers, and takes
//! longer than a whole scan of one. docs/performance.md has the figures.

use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowWriterOptions, compute_leaves};
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use rayon::prelude::*;

/// It runs on the current rayon pool.
pub fn encode(schema: &SchemaRef, batches: &[RecordBatch], metadata: BTreeMap<String, String>) -> Result<Vec<u8>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_coerce_types(true)
        .set_key_value_metadata(Some(metadata.into_iter().map(|(key, value)| KeyValue::new(key, value)).collect()));
    // Parquet's own types say all there is to say, and older readers refuse an Arrow schema with string views.
    let options = ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
    let writer = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?;
    let (mut file, row_groups) = writer.into_serialized_writer()?;
    // A column has one writer for each of its leaves, such as the fields of a struct.
    let mut writers = row_groups.create_column_writers(0)?.into_iter();
    let columns: Vec<Vec<_>> =
        schema.fields().iter().map(|field| writers.by_ref().take(leaf_count(field.data_type())).collect()).collect();
    let chunks = columns.into_par_iter().enumerate().with_max_len(1).map(|(index, mut writers)| {
        for batch in batches {
            for (writer, leaf) in writers.iter_mut().zip(compute_leaves(schema.field(index), batch.column(index))?) {
                writer.write(&leaf)?;
            }
        }
        writers.into_iter().map(ArrowColumnWriter::close).collect::<Result<Vec<_>>>()
    });
    let mut row_group = file.next_row_group()?;
    for chunk in chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        chunk.append_to_row_group(&mut row_group)?;
    }
    row_group.close()?;
    file.into_inner()
}

fn leaf_count(data_type: &DataType) -> usize {
    match data_type {
        DataType::LargeList(item) => leaf_count(item.data_type()),
        DataType::Struct(fields) => fields.iter().map(|field| leaf_count(field.data_type())).sum(),
        _ => 1,
    }
}
