// Plays a match against a bot: dotnet run -- http://127.0.0.1:8470 [GAME [BOT]]
// It plays any game whose moves are listed, since the gateway sends the drawing and the legal moves.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Channels;
using System.Threading.Tasks;
using Runebus;
using Runebus.Kinds;

if (args.Length is < 1 or > 3)
{
    Console.Error.WriteLine("Give the gateway's URL, and optionally a game and a bot.");
    return 2;
}
try
{
    var options = new ClientOptions { OnStatus = status => Console.WriteLine($"[{status}]") };
    using var client = new RunebusClient(args[0], options);
    await client.JoinAsGuestAsync();
    var request = new Profile.PlayBot(game: args.ElementAtOrDefault(1) ?? "elementar") { Bot = args.ElementAtOrDefault(2) };
    await Play(client, await FindMatch(client, request));
    return 0;
}
catch (Exception error) when (error is RunebusException or ArgumentException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

static async Task<string> FindMatch(RunebusClient client, Profile.PlayBot request)
{
    var outcome = await client.SendAsync("profile", request);
    if (outcome.Error is Refusal refusal) throw new RunebusException(refusal.Code, refusal.Message);

    var match = new TaskCompletionSource<string>(TaskCreationOptions.RunContinuationsAsynchronously);
    using var subscription = client.Subscribe("profile", update =>
    {
        foreach (var happened in Profile.EventsOf(update))
        {
            if (happened is Profile.TicketMatched matched) match.TrySetResult(matched.Match);
            if (happened is Profile.TicketClosed closed) match.TrySetException(new RunebusException(closed.Code, closed.Message));
        }
    }, error => match.TrySetException(error), after: outcome.Version - 1);
    return await match.Task;
}

static async Task Play(RunebusClient client, string match)
{
    Console.WriteLine($"Playing {match}");
    // A game would draw each update in the callback. This waits for the keyboard, so it takes them from a queue.
    var updates = Channel.CreateUnbounded<Update>();
    using var subscription = client.Subscribe(
        match, update => updates.Writer.TryWrite(update), error => updates.Writer.Complete(error),
        after: 0, include: new[] { "view", "moves", "text" });

    await foreach (var update in updates.Reader.ReadAllAsync())
    {
        foreach (var sentence in update.Narration!) Console.WriteLine(Plain(sentence));
        var facts = update.Match!;
        if (facts.Finished != null)
        {
            Console.WriteLine($"Your result is a {facts.Outcomes[(int)facts.Seat!]}, at version {update.Version}.");
            return;
        }
        if (updates.Reader.Count > 0 || !update.Waiting!.Contains(facts.Seat!.Value)) continue;

        // With `expect`, a move is refused if the match has gone on since the player saw it.
        var outcome = await client.SendAsync(match, Choose(update), expect: update.Version);
        Console.WriteLine(outcome.Error is null ? $"Played as version {outcome.Version}." : $"Refused: {outcome.Error.Message}");
    }
}

static JsonMessage Choose(Update update)
{
    var moves = update.Moves!.Where(move => move.Type is not ("undo" or "redo" or "resign")).ToList();
    if (moves.Count == 0) throw new ArgumentException("This sample can't build a move from a template.");
    Console.WriteLine(Plain(update.Text!));
    for (var at = 0; at < moves.Count; at++) Console.WriteLine($"{at + 1,3}. {moves[at]}");
    while (true)
    {
        Console.WriteLine("Your move? Enter picks one at random.");
        var answer = Console.ReadLine();
        if (string.IsNullOrWhiteSpace(answer)) return moves[Random.Shared.Next(moves.Count)];
        if (int.TryParse(answer, out var number) && number >= 1 && number <= moves.Count) return moves[number - 1];
        Console.WriteLine($"Give a number from 1 to {moves.Count}.");
    }
}

static string Plain(IEnumerable<(string Text, string Style)> spans) =>
    string.Concat(spans.Select(span => span.Text));
