#nullable enable
using System;

namespace Runebus
{
    /// <summary>
    /// The network. A transport only carries text: the client does all the timing and retrying.
    /// It may call back on any thread, at once or later, and reports a failure by calling back, not by throwing.
    /// </summary>
    public interface ITransport
    {
        /// <summary>
        /// Send `body` as application/json, and `token` as "Authorization: Bearer". `onAnswer` gets the status and
        /// the body, or status 0 if there was no answer. Disposing of the result abandons the request.
        /// </summary>
        IDisposable Request(string method, Uri url, string? token, string? body, Action<int, string> onAnswer);

        /// <summary>Open a WebSocket. `onText` gets whole messages in order. `onClosed` is also for one that never opens.</summary>
        ISocket Connect(Uri url, Action onOpen, Action<string> onText, Action onClosed);
    }

    public interface ISocket : IDisposable
    {
        /// <summary>Send one text message, after those before it, without blocking.</summary>
        void Send(string text);
    }
}
