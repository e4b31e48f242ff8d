"""Train Yoyodyne on one core and print its development accuracy against CPU time.

Run by benchmarks/neural.py, with the Python of an environment that has Yoyodyne:
`python yoyodyne_peer.py FOLDER ARCHITECTURE CPU_SECONDS`.
"""

import sys
import time

import lightning
import torch
from yoyodyne import data, models, optimizers
from yoyodyne.models import modules

folder, architecture, budget = sys.argv[1], sys.argv[2], float(sys.argv[3])
torch.set_num_threads(1)
lightning.seed_everything(0, verbose=False)


class Report(lightning.Callback):
    def on_validation_end(self, trainer, _):
        seconds = time.process_time() - start
        print(seconds, float(trainer.callback_metrics["val_accuracy"]), flush=True)
        trainer.should_stop = seconds > budget


start = time.process_time()
tables = data.DataModule(
    model_dir=folder,
    train=f"{folder}/train.tsv",
    val=f"{folder}/dev.tsv",
    features_col=2,
    target_col=3,
    max_target_length=40,
)
# A quarter of its default hidden size, and a high learning rate, to suit one core.
model = getattr(models, architecture)(
    source_encoder=modules.LSTMEncoder(hidden_size=128, embedding_size=64),
    features_encoder=modules.LinearEncoder(embedding_size=64, output_size=256),
    embedding_size=64,
    decoder_hidden_size=128,
    max_target_length=40,
    optimizer=lambda weights: optimizers.Adam(weights, lr=0.002),
    vocab_size=tables.vocab_size,
    target_vocab_size=tables.target_vocab_size,
)
lightning.Trainer(
    accelerator="cpu",
    max_epochs=-1,
    gradient_clip_val=3,
    callbacks=[Report()],
    num_sanity_val_steps=0,
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
    enable_model_summary=False,
).fit(model, datamodule=tables)
