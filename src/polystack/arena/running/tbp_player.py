"""Any agent as a bot of the Tetris Bot Protocol.

A frontend expects its bot to stay. So a wrong message is reported and passed over, and a position that has been lost
gets empty suggestions until the next `start`.

A frontend may time every answer after `ready`. So `info` goes out at once, and all compiling is done before `ready`.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import reduce
from importlib.metadata import version
from typing import Any

from msgspec import UNSET

from polystack.agents.base import Agent
from polystack.agents.external import tbp_protocol as protocol
from polystack.agents.external.solid_rows import as_ordinary_garbage, on_solid_rows
from polystack.agents.python.functions import PythonAgent
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.player import PlayerOptions, numbered_lines
from polystack.errors import AgentError, IllegalMoveError, InputError, PolystackError, ProtocolError
from polystack.game.board import Board
from polystack.game.dealing.supply import Supply
from polystack.game.families.warm_up import warm_up_engine
from polystack.game.game import Game, choose_seed
from polystack.game.movement import placement_for
from polystack.game.moves.forms import AnyMove
from polystack.game.moves.packed import any_move_of
from polystack.game.position import Position, piece_of
from polystack.game.rules import MAX_PIECES, Rules, rule_sets_where
from polystack.kernels.core.dimensions import MAX_PREVIEW
from polystack.kernels.guideline.geometry import LETTERS
from polystack.text import listed, printable


def _rules_of(options: PlayerOptions, told: object = None) -> Rules:
    """By default the agent is shown as much of the queue as it can take, under the rules that it is told, or else versus."""
    given = {name: value for name, value in options.settings.items() if value is not None}
    spoken = rule_sets_where(lambda family: "tbp" in family.protocols)
    name = options.rules or (str(told) if told in spoken else "versus")
    rules = Rules(name, **{"preview": MAX_PREVIEW} | given)
    if name not in spoken:
        raise InputError(f"the Tetris Bot Protocol is for the {listed(spoken)} rules, not {rules.name}")
    return rules.replace(max_pieces=MAX_PIECES)


def answer_messages(options: PlayerOptions, stream: Any) -> Iterator[str]:
    """The bot's lines, in answer to the frontend's lines on a buffered binary stream."""
    with ExitStack() as loaded:

        def load(rules: Rules) -> Agent:
            loaded.close()
            return loaded.enter_context(load_agent(options.agent, rules, limits=options.limits))

        seed = choose_seed(options.seed)
        agent = load(_rules_of(options))
        bot = _Bot(agent, seed)
        yield protocol.line_of(protocol.Info(f"polystack {agent.name}", version("polystack"), "polystack", []))
        _compile_ahead(agent)
        for number, line in numbered_lines(stream, protocol.LONGEST_LINE):
            message: protocol.FrontendMessage | None = None
            try:
                if isinstance(message := protocol.parse_from_frontend(line), protocol.Quit):
                    break
                if isinstance(message, protocol.RulesMessage) and _rules_of(options, message.ruleset) != agent.rules:
                    agent = load(_rules_of(options, message.ruleset))
                    bot = _Bot(agent, seed)
                    _compile_ahead(agent)
                answer = message and bot.hear(message)
            except PolystackError as error:
                logging.getLogger("polystack").error("input line %d: %s", number, printable(str(error)))
                answer = protocol.Suggestion([]) if isinstance(message, protocol.Suggest) else None
                if message is None:  # it may have been a move
                    bot.forget()
            if answer:
                yield protocol.line_of(answer)


def _compile_ahead(agent: Agent) -> None:
    """Use each kernel that a game can reach, in a rehearsal. A user's own code is not asked about a made-up position."""
    agent.load_for_play()
    player = agent
    if not agent.runs_in_kernels:
        warm_up_engine(agent.rules)  # for the afterstates, which that code may ask for
        player = PythonAgent("rehearsal", agent.rules, _first_move)
    bot = _Bot(player, 0)
    bot.hear(protocol.start_message(Game(agent.rules, 0).position))
    with suppress(AgentError):  # from a user's scorer, whose faults are reported in the game
        bot.hear(protocol.Play(bot.suggest()[0]))
    bot.forget()


def _first_move(board: Board, piece: str) -> AnyMove:
    first: AnyMove = board.legal_moves(piece)[0]
    return first


class _Bot:
    def __init__(self, agent: Agent, seed: int) -> None:
        self._agent = agent
        self._seed = seed
        self._game: Game | None = None  # for its board, hold and combo; its coming pieces are made up, and never shown
        self._supply = Supply(LETTERS)  # all that the frontend has told
        self._news: list[protocol.FightNews] = []  # since the last move
        self._solid_rows = 0  # beneath the game's board, in the frontend's

    def hear(self, message: protocol.FrontendMessage) -> protocol.BotMessage | None:
        match message:
            case protocol.RulesMessage():
                return protocol.Ready()
            case protocol.Suggest():
                self._hear_news(message)
                return protocol.Suggestion(self.suggest())
            case protocol.StartMessage():
                self._start(message)
            case protocol.Play(move):
                self._play(move)
            case protocol.NewPiece(piece):
                self._add(piece.lower())
            case protocol.Stop():
                self.forget()
        return None

    def forget(self) -> None:
        if self._game:
            self._game = None
            self._agent.end_game()

    def _start(self, start: protocol.StartMessage) -> None:
        self.forget()
        board = protocol.board_in(start, self._agent.rules)
        bag = protocol.bag_in(start)
        self._solid_rows = protocol.solid_rows_in(start)
        hold = start.hold and start.hold.lower()
        self._supply = Supply(LETTERS, "".join(start.queue).lower(), hold, bag if self._agent.rules.has_bag else None)
        shown = Position(board, LETTERS[0], hold=hold, combo=start.combo, back_to_back=start.back_to_back)
        self._game = Game.from_position(shown, self._seed)
        self._news = []
        self._hear_news(start)
        self._agent.join_game(self._game)

    def _hear_news(self, news: protocol.FightNews) -> None:
        board = self._current_game("suggest").board
        if not board.rules.family.has_opponent:
            return
        self._news = [*self._news[:1], news]
        if news.streak is not UNSET:
            board.set_chain(board.combo, news.streak if board.rules.family.counts_streak else min(news.streak, 1))
        if news.frame is not UNSET:
            board.frame = news.frame

    def _current_game(self, kind: str) -> Game:
        if self._game is None:
            raise ProtocolError(f"{kind} needs a position, and there is none until the next start")
        return self._game

    def _position(self, game: Game) -> Position:
        """The position with as much of the queue as the rules show, and the bag as it is after that."""
        return game.position.with_supply(self._supply.showing(game.rules.preview + 1))

    def suggest(self) -> list[protocol.TbpMove]:
        game = self._current_game("suggest")
        if not self._supply.coming:
            return []
        position = reduce(protocol.with_news, self._news, self._position(game))
        wanted = self._agents_move(position)
        real = position._replace(board=on_solid_rows(game.board, self._solid_rows))
        try:
            placement = protocol.placement_in(real, wanted)
        except IllegalMoveError:  # the stack bars the way there
            legal = [placement_for(real.board, piece_of(real, each), each) for each in real.legal_moves()]
            if not legal:
                return []
            placement = min(legal, key=lambda each: each.row)
        return [protocol.tbp_move(piece_of(real, placement), placement)]

    def _agents_move(self, position: Position) -> protocol.TbpMove:
        """The move, in the frontend's rows. The agent sees bare solid rows as the floor, since nothing covers a hole."""
        rows_left_out = self._solid_rows
        if self._solid_rows and position.board.height:
            position = position._replace(board=as_ordinary_garbage(position.board, self._solid_rows))
            rows_left_out = 0
        move = any_move_of(self._agent.action_in(position))
        piece = piece_of(position, move)
        return protocol.raised(protocol.tbp_move(piece, placement_for(position.board, piece, move)), rows_left_out)

    def _play(self, move: protocol.TbpMove) -> None:
        game = self._current_game("play")
        try:
            if not self._supply.coming:
                raise IllegalMoveError("a move was played, but the queue is empty")
            position = self._position(game)
            placement = protocol.placement_in(position, protocol.raised(move, -self._solid_rows))
        except IllegalMoveError:
            self.forget()
            raise
        game.show(position)
        game.play(placement)
        self._news = []
        self._supply = self._supply.after_move(placement.hold)
        self._agent.hear_move(f"after move {game.board.pieces}", piece_of(position, placement), placement)

    def _add(self, piece: str) -> None:
        self._current_game("new_piece")
        if len(self._supply.coming) >= protocol.LONGEST_QUEUE:
            self.forget()
            raise ProtocolError(f"a queue has at most {protocol.LONGEST_QUEUE:,} pieces")
        try:
            self._supply = self._supply.adding(piece)
        except InputError:
            self._supply = self._supply._replace(bag=None).adding(piece)
            raise ProtocolError(
                f"{piece.upper()} is not left in the bag, which is taken as unknown from here on"
            ) from None
