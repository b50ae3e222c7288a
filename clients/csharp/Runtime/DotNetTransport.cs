#nullable enable
using System;
using System.IO;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Runebus
{
    /// <summary>HttpClient and ClientWebSocket, on the thread pool.</summary>
    public sealed class DotNetTransport : ITransport
    {
        private static readonly HttpClient Http = new() { Timeout = Timeout.InfiniteTimeSpan };

        public IDisposable Request(string method, Uri url, string? token, string? body, Action<int, string> onAnswer)
        {
            var ending = new Ending();
            Task.Run(async () =>
            {
                var (status, text) = (0, "");
                try
                {
                    using var request = new HttpRequestMessage(new HttpMethod(method), url);
                    if (token != null) request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", token);
                    if (body != null) request.Content = new StringContent(body, Encoding.UTF8, "application/json");
                    using var response = await Http.SendAsync(request, ending.Token);
                    (status, text) = ((int)response.StatusCode, await response.Content.ReadAsStringAsync());
                }
                catch (Exception error)
                {
                    // Each runtime has its own exceptions for a network that fails.
                    text = error.GetBaseException().Message;
                }
                onAnswer(status, text);
            });
            return ending;
        }

        public ISocket Connect(Uri url, Action onOpen, Action<string> onText, Action onClosed)
        {
            var socket = new Socket();
            Task.Run(() => socket.Run(url, onOpen, onText)).ContinueWith(ran =>
            {
                // Reading it keeps a lost connection from being reported as an unobserved exception.
                _ = ran.Exception;
                onClosed();
            }, TaskScheduler.Default);
            return socket;
        }

        private class Ending : IDisposable
        {
            private readonly CancellationTokenSource source = new();

            public CancellationToken Token => source.Token;

            public void Dispose() => source.Cancel();
        }

        private sealed class Socket : Ending, ISocket
        {
            private readonly ClientWebSocket socket = new();
            private Task sending = Task.CompletedTask;

            public void Send(string text) => sending = sending.ContinueWith(async _ =>
            {
                try
                {
                    var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(text));
                    await socket.SendAsync(bytes, WebSocketMessageType.Text, true, Token);
                }
                catch (Exception)
                {
                    // The reader reports the end, once it has read why the gateway hung up.
                }
            }, TaskScheduler.Default).Unwrap();

            public async Task Run(Uri url, Action onOpen, Action<string> onText)
            {
                using (socket)
                {
                    await socket.ConnectAsync(url, Token);
                    onOpen();
                    var buffer = new byte[16 * 1024];
                    var message = new MemoryStream();
                    while (true)
                    {
                        var part = await socket.ReceiveAsync(new ArraySegment<byte>(buffer), Token);
                        if (part.MessageType == WebSocketMessageType.Close) return;
                        message.Write(buffer, 0, part.Count);
                        if (!part.EndOfMessage) continue;
                        onText(Encoding.UTF8.GetString(message.GetBuffer(), 0, (int)message.Length));
                        message.SetLength(0);
                    }
                }
            }
        }
    }
}
