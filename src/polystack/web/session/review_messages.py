"""The messages about the reviews of a match's replays. `static/js/types.d.ts` gives their shapes."""

import math

import numpy as np

from polystack.arena.reviewing.pictures import pictures_of
from polystack.arena.reviewing.review import Review
from polystack.web.boards.replay_seat import ReplaySeat
from polystack.web.boards.reviewer import Reviewer
from polystack.web.boards.seat import Seat
from polystack.web.session.drawings import drawing_of
from polystack.web.session.match import Match
from polystack.web.session.messages import Message, problem

BARS = 200
BLUNDERS = 10


def _reviewer_of(seat: Seat) -> Reviewer | None:
    return seat.reviewer if isinstance(seat, ReplaySeat) else None


def stage_of(match: Match[Seat]) -> list[object]:
    """Something that differs whenever `reviews` would."""
    return [each and (each, each.share_done, each.review, each.problem) for each in map(_reviewer_of, match.seats)]


def reviews(match: Match[Seat]) -> Message:
    return {"type": "reviews", "reviews": [each and _review(each) for each in map(_reviewer_of, match.seats)]}


def _review(reviewer: Reviewer) -> Message:
    return {
        "agent": reviewer.agent,
        "share_done": reviewer.share_done,
        "problem": reviewer.problem and problem(reviewer.problem),
        "findings": reviewer.review and _findings(reviewer.review),
    }


def _findings(review: Review) -> Message:
    losses = np.nan_to_num(review.losses)
    span = max(1, math.ceil(len(losses) / BARS))
    peaks = [first + int(losses[first : first + span].argmax()) for first in range(0, len(losses), span)]
    return {
        "unit": review.unit,
        "first": review.first_move,
        "moves": len(losses),
        "worse": int(np.count_nonzero(losses)),
        "mean": review.mean_loss,
        "bars": [[review.first_move + peak, float(losses[peak])] for peak in peaks],
        "blunders": [[each.move, each.loss] for each in review.blunders(BLUNDERS)],
    }


def prices(match: Match[Seat]) -> Message:
    """A part of each frame: the move that each replay is about to make, beside the reviewer's choice."""
    return {"prices": [_price(seat) if match.clock.one_by_one else None for seat in match.seats]}


def _price(seat: Seat) -> Message | None:
    reviewer = _reviewer_of(seat)
    move = reviewer.review.at_move(seat.recorded + 1) if reviewer and reviewer.review else None
    if move is None:
        return None
    pictures = pictures_of(seat.board, [(move.piece, move.played), (move.best_piece, move.best)])
    return {
        "move": move.move,
        "loss": None if math.isnan(move.loss) else move.loss,
        "fatal": move.fatal,
        "risks": move.risks,
        "played": move.played._asdict(),
        "best": move.best._asdict(),
        "pictures": [{"first": each.base, "cells": drawing_of(each.cells, each.rules)} for each in pictures],
    }
